// Package txn is the workload of multi-key transactions, judged for strict serializability.
//
// A [Txn] is any list of reads, writes and additions, and [Model] judges histories of them. The
// [Workload] that clients run is a bank, whose [Transfer], [Audit] and [Get] are short ways to
// say such a list.
package txn

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/simrun/simrun/history"
)

// Value is what a key holds: nil, an int or a string.
type Value = any

// Verb is what a [Step] does.
type Verb string

// The verbs, as history files spell them.
const (
	Read  Verb = "read"  // the step's value is what it saw, or nil until that is known
	Write Verb = "write" // sets the key to the value
	Add   Verb = "add"   // adds an int to an int; a key that holds nil counts as 0
)

// Step is one micro-operation of a transaction.
type Step struct {
	Verb  Verb
	Key   string
	Value Value
}

func (s Step) String() string {
	if amount, ok := s.Value.(int); ok && s.Verb == Add {
		return fmt.Sprintf("add %s%+d", s.Key, amount)
	}
	return fmt.Sprintf("%s %s=%s", s.Verb, s.Key, history.Show(s.Value))
}

// MarshalJSON writes the step as [verb, key, value].
func (s Step) MarshalJSON() ([]byte, error) { return json.Marshal([]any{s.Verb, s.Key, s.Value}) }

// Txn is a transaction: steps that take effect in order, all at one instant or not at all. The
// value of its result is the same Txn with its reads filled in, and may be nil if it has none.
type Txn []Step

func (t Txn) String() string {
	steps := make([]string, len(t))
	for i, step := range t {
		steps[i] = step.String()
	}
	return "txn [" + strings.Join(steps, ", ") + "]"
}

// Record implements [history.Recorder].
func (t Txn) Record(r history.Result) history.Line {
	if completed, ok := r.Value.(Txn); ok {
		t = completed
	}
	return history.Line{F: "txn", Value: t}
}

func (t Txn) only(verb Verb) bool {
	return !slices.ContainsFunc(t, func(s Step) bool { return s.Verb != verb })
}
