// Package weak judges histories of registers by models weaker than linearizability: sequential
// and causal consistency, the session guarantees, and eventual convergence.
//
// Where each value is written once, a read names the write that it saw. Every model then says
// which writes a read must not miss, each of those must be older than the write that was read, and
// a cycle among these demands is a violation. Sequential consistency also needs a search.
package weak

import (
	"github.com/simrun/simrun/check"
	"github.com/simrun/simrun/history"
)

// The names of the models. Sequential implies Causal, which implies Session, which implies the
// three guarantees after it.
const (
	Sequential      = "sequential"
	Causal          = "causal"
	Session         = "session"
	ReadYourWrites  = "read-your-writes"
	MonotonicReads  = "monotonic-reads"
	MonotonicWrites = "monotonic-writes"
	Eventual        = "eventual"
)

// Kind is what an operation does to its register.
type Kind uint8

// The kinds. A Read returns what the register holds. A Swap that fails returns what it saw.
const (
	Read Kind = iota
	Write
	Swap
)

// Request is an operation's input in the terms of registers. Values are nil, ints or strings.
type Request struct {
	Kind     Kind
	Key      string
	From, To any // a Swap expects From; a Write or a Swap stores To
}

// Registers adapts a workload whose keys are registers that start as nil.
type Registers struct {
	// Translate returns false for an input that is no read, write or swap.
	Translate func(input any) (Request, bool)
	// Model, if set, is asked when a check has no answer of its own: a linearizable history
	// satisfies every model but Eventual.
	Model check.Checker
}

// Checks returns the check of each model, by name.
func (r Registers) Checks() map[string]func([]history.Op, check.Options) check.Finding {
	checks := map[string]func([]history.Op, check.Options) check.Finding{Eventual: r.eventual}
	for name, m := range models {
		checks[name] = func(ops []history.Op, options check.Options) check.Finding { return r.check(m, ops, options) }
	}
	return checks
}

// model is a consistency model that orders operations.
type model struct {
	// refute returns nil if it finds no fault, which means nothing once the budget is spent.
	refute func(*trace, *budget) *fault
	// searches is whether refute also accounts for reads of values that were written twice.
	searches bool
	// complaint follows "c1 read x=1 at 2s, ".
	complaint string
}

var models = map[string]model{
	Sequential:      {refuteSequential, true, "which no one order of the operations explains"},
	Causal:          {refuteCausal, false, "and missed a write that causally precedes that read"},
	Session:         {refuteSession, false, "and missed a write that it had made, seen or come to depend on"},
	ReadYourWrites:  {refuteReadYourWrites, false, "which is older than what it had written"},
	MonotonicReads:  {refuteMonotonicReads, false, "which is older than what it had read"},
	MonotonicWrites: {refuteMonotonicWrites, false, "and missed a write after it had seen a later one of the same writer"},
}

// fault is a violation, pinned on a read.
type fault struct {
	read     int  // its index in the trace
	circular bool // it found a value that was written only in consequence of it
}

func (r Registers) check(m model, ops []history.Op, options check.Options) check.Finding {
	accesses, finding := r.parse(ops)
	if finding.Verdict == check.OK {
		finding = checkSessions(accesses)
	}
	if finding.Verdict == check.OK {
		finding = checkValuesWereWritten(accesses)
	}
	if finding.Verdict != check.OK {
		return finding
	}

	t, b := link(accesses), newBudget(options, len(accesses))
	switch found := m.refute(t, b); {
	case found != nil:
		return m.explain(t, found, options)
	case b.spent():
		finding = b.gaveUp(t)
	case t.repeated != nil && !m.searches:
		finding = inconclusive("%s, a value that the key took more than once, so the history does not say which write that was; write each value once",
			t.repeated.sighting())
	default:
		return finding
	}
	options.Terse = true
	if !b.stopped && r.Model != nil && r.Model.Linearizable(ops, options).Verdict == check.OK {
		return passed
	}
	return finding
}
