package txn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/anishathalye/porcupine"

	"github.com/simrun/simrun/check"
	"github.com/simrun/simrun/history"
)

// Every step of the search copies the state, so one over many keys is charged as several.
const keysPerCharge = 32

// Model judges a history for strict serializability, which is linearizability with whole
// transactions as the operations and all keys as one object.
//
// It takes any input that is a [history.Recorder] whose lines have a [Txn] as their value, and
// looks only at those lines. So a history has the same verdict in memory as in a file.
type Model struct {
	Initial Value // what every key holds at first
}

// Linearizable implements [check.Checker].
func (m Model) Linearizable(ops []history.Op, options check.Options) check.Finding {
	model, compiled, err := m.compile(ops)
	if err != nil {
		return check.Finding{Verdict: check.Violation, Panic: true, Message: err.Error()}
	}
	options.Budget = max(1, cmp.Or(options.Budget, check.DefaultBudget)/(1+model.Initial.keys()/keysPerCharge))
	return model.Linearizable(compiled, options)
}

// Porcupine is as [check.Model.Porcupine].
func (m Model) Porcupine(ops []history.Op) (porcupine.Model, []porcupine.Operation) {
	model, compiled, _ := m.compile(ops)
	return model.Porcupine(compiled)
}

// program is a transaction with its keys and values numbered, and with what its reads saw.
type program struct {
	op       *history.Op
	steps    Txn
	code     []instruction
	readOnly bool
}

type instruction struct {
	verb  Verb
	key   int
	value cell
}

func (p *program) String() string {
	if _, general := p.op.Input.(Txn); general {
		return p.steps.String()
	}
	if p.op.Result.Value == nil {
		return history.Describe(p.op.Input)
	}
	return history.Describe(p.op.Input) + " = " + history.Show(p.op.Result.Value)
}

func programOf(op *history.Op) *program { return op.Input.(*program) }

// compile returns the model for the keys of one history, and that history in the model's terms.
// Transactions that failed did not happen, and are left out.
func (m Model) compile(ops []history.Op) (check.Model[state], []history.Op, error) {
	names := newNames()
	programs, compiled := make([]program, len(ops)), make([]history.Op, 0, len(ops))
	var err error
	for i := range ops {
		op := ops[i]
		if op.Result.Outcome == history.Failed || op.Result.Outcome == history.Aborted {
			continue
		}
		steps, ok := stepsOf(&op)
		if !ok {
			err = fmt.Errorf("%s is not a transaction of reads, writes and additions", check.Mention(&ops[i]))
			continue
		}
		programs[i] = program{&ops[i], steps, names.translate(steps), steps.only(Read)}
		op.Input, op.Result.Value = &programs[i], nil
		compiled = append(compiled, op)
	}
	initial := names.fill(m.Initial)
	return check.Model[state]{
		Initial:  initial,
		Apply:    apply,
		ReadOnly: func(input any) bool { return input.(*program).readOnly },
		Reveals:  func(op *history.Op) (state, bool) { return reveals(initial, programOf(op)) },
		Prune:    keepAdditions,
		Explain:  func(proof check.Proof) string { return explain(initial, proof) },
	}, compiled, err
}

func stepsOf(op *history.Op) (Txn, bool) {
	recorder, ok := op.Input.(history.Recorder)
	if !ok {
		return nil, false
	}
	steps, ok := recorder.Record(op.Result).Value.(Txn)
	return steps, ok && !slices.ContainsFunc(steps, func(s Step) bool { return s.Verb != Read && s.Verb != Write && s.Verb != Add })
}

// apply runs a transaction. It succeeds if every read finds what the client was told.
func apply(before state, input any) (state, history.Result) {
	p, result := input.(*program), history.OK(nil)
	if p.readOnly {
		if slices.ContainsFunc(p.code, func(in instruction) bool { return before.get(in.key) != in.value }) {
			return before, history.Fail(nil)
		}
		return before, result
	}
	after := before.edit()
	for _, in := range p.code {
		switch held := after.get(in.key); in.verb {
		case Read:
			if held != in.value {
				result = history.Fail(nil)
			}
		case Write:
			after.set(in.key, in.value)
		case Add:
			if held.kind == other || in.value.kind != number {
				return before, history.Fail(nil)
			}
			after.set(in.key, cell{number, held.n + in.value.n})
		}
	}
	return before.with(after), result
}

// reveals returns the state after a transaction that read or wrote every key of the history.
func reveals(like state, p *program) (state, bool) {
	if len(p.code) < like.keys() {
		return like, false
	}
	after, known := like.edit(), make([]bool, like.keys())
	for _, in := range p.code {
		if in.verb == Add {
			after.set(in.key, cell{number, after.get(in.key).n + in.value.n})
		} else {
			after.set(in.key, in.value)
			known[in.key] = true
		}
	}
	return like.with(after), !slices.Contains(known, false)
}

// keepAdditions matters only in the search for a short proof, which forgets outcomes one by one.
// Each addition that it forgot would double its work, so those that succeeded stay as they were.
func keepAdditions(_ state, ops []*history.Op) []*history.Op {
	kept := slices.Clone(ops)
	for i, op := range ops {
		if p := programOf(op); op.Result.Outcome != p.op.Result.Outcome && p.steps.only(Add) {
			restored := *op
			restored.Result, restored.Return = history.OK(nil), p.op.Return
			kept[i] = &restored
		}
	}
	return kept
}

// explain sets what the culprit read beside what the transactions before it had left.
func explain(left state, proof check.Proof) string {
	culprit := programOf(proof.Culprit)
	ops := slices.Clone(proof.All)
	slices.SortFunc(ops, func(a, b *history.Op) int { return cmp.Compare(a.Return, b.Return) })
	overlapping := 0
	for _, op := range ops {
		switch p := programOf(op); {
		case p == culprit || p.readOnly || op.Call > proof.Culprit.Return:
		case op.Result.Outcome == history.Succeeded && op.Return < proof.Culprit.Call:
			left, _ = apply(left, p)
		default:
			overlapping++
		}
	}
	var saw, was []string
	for i, in := range culprit.code {
		if step := culprit.steps[i]; in.verb == Read && culprit.readOnly && left.get(in.key) != in.value {
			saw, was = append(saw, step.Key+"="+history.Show(step.Value)), append(was, left.describe(in.key))
		}
	}
	if saw == nil {
		return ""
	}
	sentence := fmt.Sprintf("%s read %s%s, but the transactions that had finished before it began left %s",
		proof.Culprit.Who(), strings.Join(saw, " "), check.At(proof.Culprit), strings.Join(was, " "))
	if overlapping > 0 {
		sentence += fmt.Sprintf(", and no order with the %d still under way explains it", overlapping)
	}
	return sentence
}
