package twopc

import (
	"fmt"
	"slices"
	"time"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/protocols/internal/bank"
	"github.com/simrun/simrun/protocols/twopc/spec"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/txn"
)

type coordinator struct {
	env     *sim.Env
	desk    *bank.Desk
	timeout time.Duration
	open    []*transaction // oldest first
}

// transaction is open from its prepares to its last acknowledgement.
type transaction struct {
	*bank.Transaction
	outcome spec.Outcome
	awaited bank.Awaited // votes while it is undecided, and then acknowledgements
	read    txn.Statement
	timer   *sim.Timer
}

// The coordinator's records. Nothing is logged before the decision: no record means abort.
type (
	decision struct {
		Tx      *bank.Transaction
		Outcome spec.Outcome
		Result  history.Result
	}
	forget struct{ Tx spec.TxID }
)

// bootCoordinator takes up every decision that not all had acknowledged.
func bootCoordinator(env *sim.Env) *coordinator {
	c := &coordinator{env: env, desk: bank.OpenDesk(env), timeout: bank.Timeout.Get(env.Config)}
	for _, record := range env.Disk().Records() {
		switch r := record.(type) {
		case decision:
			c.desk.Remember(r.Tx.Request, r.Result)
			c.open = append(c.open, &transaction{Transaction: r.Tx, outcome: r.Outcome})
		case forget:
			c.drop(r.Tx)
		}
	}
	for _, t := range c.open {
		c.announce(t)
	}
	return c
}

func (c *coordinator) Receive(from sim.NodeID, msg sim.Message) {
	switch m := msg.(type) {
	case *sim.Request:
		if t := c.desk.Begin(m); t != nil {
			c.prepare(t)
		}
	case bank.Vote:
		c.onVote(from, m)
	case ack:
		c.onAck(from, m.Tx)
	case ask:
		c.onAsk(from, m.Tx)
	}
}

// prepare is phase one.
func (c *coordinator) prepare(begun *bank.Transaction) {
	t := &transaction{Transaction: begun, awaited: bank.Await(begun.Participants)}
	c.open = append(c.open, t)
	for i, participant := range t.Participants {
		c.env.Send(participant, prepare{&t.Parts[i]})
	}
	t.timer = c.env.Timer(voteTimer, func() {
		spec.VoteMissed.Report(c.env, spec.About{Tx: t.ID})
		c.decide(t, spec.Abort)
	})
	t.timer.Reset(c.timeout)
}

func (c *coordinator) onVote(from sim.NodeID, v bank.Vote) {
	t := c.find(v.Tx)
	if t == nil || t.outcome != spec.Undecided || !t.awaited.Heard(from) {
		return
	}
	t.read = append(t.read, v.Read...)
	switch {
	case !v.Yes:
		c.decide(t, spec.Abort)
	case len(t.awaited) == 0:
		spec.AllVotedYes.Report(c.env, spec.About{Tx: t.ID})
		c.decide(t, spec.Commit)
	}
}

func (c *coordinator) decide(t *transaction, outcome spec.Outcome) {
	t.timer.Stop()
	t.outcome = outcome
	result := bank.Result(outcome, t.read)
	c.force(decision{t.Transaction, outcome, result})
	spec.Decided.Report(c.env, spec.Decision{Tx: t.ID, Outcome: outcome})
	c.announce(t)
	c.desk.Answer(t.Request, result)
}

// force is the commit point. Nobody may hear of a decision before it is on disk, or a crash could
// turn a commit that some have carried out into a presumed abort.
func (c *coordinator) force(d decision) {
	c.env.Disk().Append(d)
	if !decisionNotDurable.On(c.env.Config) {
		c.env.Disk().Flush()
	}
}

// announce is phase two. It cannot fail, only take long.
func (c *coordinator) announce(t *transaction) {
	t.awaited = bank.Await(t.Participants)
	send := func() {
		for _, participant := range t.awaited {
			c.env.Send(participant, announcement(t.ID, t.outcome))
		}
		t.timer.Reset(c.timeout)
	}
	t.timer = c.env.Timer(resendTimer, send)
	send()
}

func (c *coordinator) onAck(from sim.NodeID, tx spec.TxID) {
	t := c.find(tx)
	if t == nil || t.outcome == spec.Undecided || !t.awaited.Heard(from) || !c.mayForget(t) {
		return
	}
	t.timer.Stop()
	c.drop(tx)
	c.env.Disk().Append(forget{tx}) // not forced: if it is lost, the decision is only sent again
}

// mayForget reports whether nobody can still need the decision. To forget a transaction is to
// answer "abort" from then on.
func (c *coordinator) mayForget(t *transaction) bool {
	return len(t.awaited) == 0 || decisionForgottenEarly.On(c.env.Config)
}

// onAsk presumes an abort where it has no record. Either a crash came before the decision, or all
// have acknowledged it and this question is an old one, whose answer will be ignored.
func (c *coordinator) onAsk(from sim.NodeID, tx spec.TxID) {
	switch t := c.find(tx); {
	case t == nil:
		presumedAbort.Report(c.env, spec.About{Tx: tx})
		c.env.Send(from, rollback{tx})
	case t.outcome != spec.Undecided:
		c.env.Send(from, announcement(tx, t.outcome))
	}
}

func (c *coordinator) find(tx spec.TxID) *transaction {
	for _, t := range slices.Backward(c.open) {
		if t.ID == tx {
			return t
		}
	}
	return nil
}

func (c *coordinator) drop(tx spec.TxID) {
	c.open = slices.DeleteFunc(c.open, func(t *transaction) bool { return t.ID == tx })
}

func (c *coordinator) Inspect() sim.State {
	var open []string
	for _, t := range c.open {
		open = append(open, fmt.Sprintf("%v %v, awaits %v", t.ID, t.outcome, t.awaited))
	}
	return sim.State{Fields: []sim.Field{{Name: "open", Value: open}}, Log: bank.Log(c.env)}
}
