package check

import (
	"fmt"
	"reflect"
	"slices"
	"sort"
	"strings"

	"github.com/simrun/simrun/clock"
	"github.com/simrun/simrun/history"
)

const (
	mostNamed = 6
	// An explanation is a nicety, so each of its many searches gets a small part of the budget.
	explainShare = 50
	mostTrials   = 200
)

// Proof is the few operations that make a history impossible, whatever the others did.
type Proof struct {
	Culprit   *history.Op   // the first result that no order explains
	Witnesses []*history.Op // the other results needed to rule it out, in the order of their calls
	All       []*history.Op // every operation on the key
}

// explain narrows a failing piece to a Proof. It only ever forgets results, which can make a
// history legal but never illegal, so what remains is a true proof.
func (s *search[S]) explain(p piece[S], all []*history.Op) Finding {
	if s.options.Terse {
		return Finding{Verdict: Violation, Message: "no order of the operations explains their results"}
	}
	s.options.Budget /= explainShare
	var answered []*history.Op
	for _, op := range p.ops {
		if op.Result.Outcome != history.Unknown {
			answered = append(answered, op)
		}
	}
	sort.Slice(answered, func(i, j int) bool { return answered[i].Return < answered[j].Return })
	last := sort.Search(len(answered)-1, func(i int) bool { return s.failsOn(p, answered[i], answered[:i]) })
	proof := Proof{Culprit: answered[last], Witnesses: answered[:last], All: all}

	trials := 0
	for size := len(proof.Witnesses); size > 0; size /= 2 {
		for i := 0; i < len(proof.Witnesses) && trials < mostTrials; trials++ {
			fewer := slices.Concat(proof.Witnesses[:i], proof.Witnesses[min(i+size, len(proof.Witnesses)):])
			if s.failsOn(p, proof.Culprit, fewer) {
				proof.Witnesses = fewer
			} else {
				i += size
			}
		}
	}
	if p.anchor != nil {
		proof.Witnesses = append([]*history.Op{p.anchor}, proof.Witnesses...)
	}
	slices.SortFunc(proof.Witnesses, func(a, b *history.Op) int { return a.Call - b.Call })
	return s.word(proof)
}

// failsOn reports whether the piece is illegal at the culprit's return on the given results alone.
func (s *search[S]) failsOn(p piece[S], culprit *history.Op, witnesses []*history.Op) bool {
	kept := map[*history.Op]bool{culprit: true}
	for _, op := range witnesses {
		kept[op] = true
	}
	var ops []*history.Op
	for _, op := range p.ops {
		if op.Call > culprit.Return {
			break
		}
		if !kept[op] {
			op = unanswered(op)
		}
		if s.model.matters(op) {
			ops = append(ops, op)
		}
	}
	if s.model.Prune != nil {
		ops = s.model.Prune(p.start, ops)
	}
	return s.run(piece[S]{start: p.start, ops: ops}) == Violation
}

func (s *search[S]) word(proof Proof) Finding {
	finding := Finding{Verdict: Violation, AtFault: []int{proof.Culprit.Call}}
	for _, op := range proof.Witnesses {
		finding.AtFault = append(finding.AtFault, op.Call)
	}
	if s.model.Explain != nil {
		finding.Message = s.model.Explain(proof)
	}
	if finding.Message == "" {
		finding.Message = proof.String()
	}
	finding.Message += s.typeHint(proof)
	return finding
}

// typeHint names what no sentence would show: that int64(1) and float64(1) are not 1.
func (s *search[S]) typeHint(proof Proof) string {
	got, state := proof.Culprit.Result.Value, s.model.Initial
	if !isNumber(got) {
		return ""
	}
	for _, op := range proof.All {
		_, result := s.model.Apply(state, proof.Culprit.Input)
		if want := result.Value; isNumber(want) && reflect.TypeOf(want) != reflect.TypeOf(got) && fmt.Sprint(want) == fmt.Sprint(got) {
			return fmt.Sprintf("; the answer has the type %T, and the model's has %T", got, want)
		}
		state, _ = s.model.Apply(state, op.Input)
	}
	return ""
}

func isNumber(value any) bool {
	v := reflect.ValueOf(value)
	return v.CanInt() || v.CanUint() || v.CanFloat()
}

// String is the general wording, which needs to know nothing of the model.
func (p Proof) String() string {
	sentence := "no order of the operations explains " + Mention(p.Culprit)
	if len(p.Witnesses) == 0 {
		return sentence
	}
	var named []string
	for _, op := range p.Witnesses[max(0, len(p.Witnesses)-mostNamed):] {
		named = append(named, Mention(op))
	}
	if more := len(p.Witnesses) - len(named); more > 0 {
		named = append(named, fmt.Sprintf("%d earlier results", more))
	}
	return sentence + ", given " + strings.Join(named, " and ")
}

// Mention names an operation, its result and its time, for use in a sentence.
func Mention(op *history.Op) string { return fmt.Sprintf("%s's %s%s", op.Who(), describe(op), At(op)) }

// At says when an operation ended, as " at 1.31s", or by position if the history has no times.
func At(op *history.Op) string {
	switch {
	case op.Return == history.Never:
		return ""
	case op.End == 0:
		return fmt.Sprintf(" at event %d", op.Return)
	}
	return " at " + clock.Stamp(op.End)
}

func describe(op *history.Op) string {
	return fmt.Sprintf("%s (%v)", history.Describe(op.Input), op.Answer())
}
