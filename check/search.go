package check

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"html"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/simrun/simrun/history"
)

const (
	stepsPerPulse = 1 << 10
	// Each step may store a bit per operation, so a step in a long piece is charged as several.
	opsPerCharge = 256
	easySteps    = 16 // for each operation
)

// search runs Porcupine on one piece at a time, within a budget.
type search[S comparable] struct {
	model      *Model[S]
	options    Options
	derived    porcupine.Model
	hash       func(state any) uint64
	operations []porcupine.Operation

	start     S
	left      int
	charge    int
	steps     int
	stopped   bool
	recovered any
}

func newSearch[S comparable](model *Model[S], options Options) *search[S] {
	s := &search[S]{model: model, options: options}
	s.options.Budget = cmp.Or(options.Budget, DefaultBudget)
	s.derived = porcupine.Model{Init: func() any { return s.start }, Step: s.step}
	if model.Equal != nil {
		s.derived.Equal = func(a, b any) bool {
			defer s.catch()
			// Without a hash these calls can outnumber the steps by far, so they are charged too.
			return !s.spend(1) || model.Equal(stateOf[S](a), stateOf[S](b))
		}
		if model.Hash != nil {
			s.hash = func(state any) uint64 {
				defer s.catch()
				return model.Hash(stateOf[S](state))
			}
		}
		return s
	}
	// The hash only spreads Porcupine's cache over buckets: its random seed cannot reach a verdict.
	seed := maphash.MakeSeed()
	s.hash = func(state any) uint64 {
		defer s.catch()
		return maphash.Comparable(seed, stateOf[S](state))
	}
	s.derived.Equal = func(a, b any) bool {
		defer s.catch()
		return a == b
	}
	return s
}

// stateOf unboxes a state, which is a nil interface if S is an interface type and holds nothing.
func stateOf[S any](boxed any) S {
	state, _ := boxed.(S)
	return state
}

// catch carries a panic of the model out of Porcupine's goroutine, where it would end the process.
func (s *search[S]) catch() {
	if reason := recover(); reason != nil {
		s.recovered, s.left = reason, -1
	}
}

// spend reports whether the search may go on.
func (s *search[S]) spend(charge int) bool {
	if s.steps++; s.steps%stepsPerPulse == 0 && s.options.Pulse != nil && !s.options.Pulse() {
		s.stopped = true
	}
	s.left = max(s.left-charge, -1)
	return s.left >= 0 && !s.stopped
}

// step refuses everything once the budget is spent, which makes Porcupine unwind.
func (s *search[S]) step(state, op, _ any) (bool, any) {
	defer s.catch()
	if !s.spend(s.charge) {
		return false, state
	}
	if allowed, next := s.model.step(stateOf[S](state), op.(*history.Op)); allowed {
		return true, next
	}
	return false, state
}

// run first tries without hashing states, which costs more than it saves on a piece that needs
// little backtracking, as nearly all do.
func (s *search[S]) run(p piece[S]) Verdict {
	s.load(p)
	if quick := easySteps * len(p.ops); len(p.ops) < opsPerCharge && quick < s.options.Budget {
		if verdict := s.within(quick, nil); verdict != Inconclusive {
			return verdict
		}
	}
	return s.within(s.options.Budget, s.hash)
}

func (s *search[S]) within(budget int, hash func(any) uint64) Verdict {
	s.left, s.derived.Hash = budget, hash
	legal := porcupine.CheckOperations(s.derived, s.operations)
	switch {
	case s.recovered != nil:
		panic(s.recovered)
	case legal:
		return OK
	case s.left < 0 || s.stopped:
		return Inconclusive
	}
	return Violation
}

func (s *search[S]) load(p piece[S]) {
	s.start, s.charge = p.start, 1+len(p.ops)/opsPerCharge
	s.operations = slices.Grow(s.operations[:0], len(p.ops))
	for _, op := range p.ops {
		s.operations = append(s.operations, porcupine.Operation{Input: op, Call: int64(op.Call), Return: int64(op.Return)})
	}
}

func (s *search[S]) gaveUp(p piece[S]) Finding {
	unknown := 0
	for _, op := range p.ops {
		if op.Result.Outcome == history.Unknown {
			unknown++
		}
	}
	return Finding{Verdict: Inconclusive, Message: fmt.Sprintf(
		"the checker spent its budget of %d steps on %d operations in a row, %d of them with unknown outcomes; use fewer clients or operations, or more keys",
		s.options.Budget, len(p.ops), unknown)}
}

func panicked(reason any) Finding {
	return Finding{Verdict: Violation, Panic: true, Message: fmt.Sprintf("the workload's model panicked: %v", reason)}
}

// Porcupine returns the model and the operations in Porcupine's terms, for its visualisation. The
// descriptions of states are escaped, since Porcupine's page shows them as HTML.
func (m Model[S]) Porcupine(ops []history.Op) (porcupine.Model, []porcupine.Operation) {
	var operations []porcupine.Operation
	var partitions [][]porcupine.Operation
	for _, all := range m.split(ops) {
		first := len(operations)
		for _, op := range m.prune(all) {
			operations = append(operations, porcupine.Operation{
				ClientId: op.Process, Input: op, Call: int64(op.Call), Return: int64(min(op.Return, 2*len(ops)+1))})
		}
		if len(operations) > first {
			partitions = append(partitions, operations[first:])
		}
	}
	return porcupine.Model{
		Partition: func([]porcupine.Operation) [][]porcupine.Operation { return partitions },
		Init:      func() any { return m.Initial },
		Step: func(state, op, _ any) (bool, any) {
			defer func() { _ = recover() }() // a picture is not worth the process
			return m.step(stateOf[S](state), op.(*history.Op))
		},
		Equal: func(a, b any) bool {
			if m.Equal != nil {
				return m.Equal(stateOf[S](a), stateOf[S](b))
			}
			return a == b
		},
		DescribeOperation: func(op, _ any) string { return describe(op.(*history.Op)) },
		DescribeState:     func(state any) string { return html.EscapeString(history.Show(state)) },
	}, operations
}
