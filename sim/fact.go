package sim

import (
	"reflect"
	"sync/atomic"
)

// Fact is a kind of thing that nodes report, with details of type F. Facts feed monitors, fire
// triggers, count coverage and narrate traces. Declare each once, as a package variable.
type Fact[F any] struct{ info FactInfo }

// FactInfo describes a fact.
type FactInfo struct {
	Name    string
	Summary string
	Routine bool // reported all the time, and so hidden in timelines
	Type    reflect.Type

	id int
}

// AnyFact is a [Fact] of any type.
type AnyFact interface {
	Info() *FactInfo
}

// factCount numbers facts, so that a run finds their state by index. The numbers never reach a result.
var factCount atomic.Int32

// NewFact declares a fact that is worth a line in a story, such as an election.
func NewFact[F any](name, summary string) *Fact[F] {
	return &Fact[F]{FactInfo{Name: name, Summary: summary, Type: reflect.TypeFor[F](), id: int(factCount.Add(1)) - 1}}
}

// NewRoutineFact declares a fact that is reported for nearly every operation.
func NewRoutineFact[F any](name, summary string) *Fact[F] {
	fact := NewFact[F](name, summary)
	fact.info.Routine = true
	return fact
}

// Info implements [AnyFact].
func (f *Fact[F]) Info() *FactInfo { return &f.info }

// factState is a fact within one run.
type factState struct {
	info     *FactInfo
	count    int
	watchers any // a []func(NodeID, F), or nil
}

func (r *run) fact(info *FactInfo) *factState {
	if info.id >= len(r.facts) {
		r.facts = append(r.facts, make([]*factState, int(factCount.Load())-len(r.facts))...)
	}
	if r.facts[info.id] == nil {
		r.facts[info.id] = &factState{info: info}
	}
	return r.facts[info.id]
}

// Report tells the simulator that something happened on a node. A step that it triggers takes
// effect before Report returns.
func (f *Fact[F]) Report(env *Env, details F) {
	switch {
	case env.dead:
	case env.disk.flushes > 0:
		f.reportAfterFlush(env, details)
	default:
		f.report(env, details)
	}
}

func (f *Fact[F]) reportAfterFlush(env *Env, details F) {
	env.disk.afterFlush(waiting{report: func() { f.report(env, details) }})
}

func (f *Fact[F]) report(env *Env, details F) {
	r, n := env.run, env.node
	state := r.fact(&f.info)
	state.count++
	n.lastFact, n.lastFactAt = &f.info, r.now
	if r.trace != nil {
		r.emit(Event{Kind: Reported, Node: n.id, Name: f.info.Name, Value: details, Routine: f.info.Routine})
	}
	watchers, _ := state.watchers.([]func(NodeID, F))
	for _, watch := range watchers {
		watch(n.id, details)
	}
	if len(r.onFact) > 0 {
		r.pull(&r.onFact, f.info.Name, n.id, 0, cause{it: n.id}, func() any { return details })
		if !f.info.Routine {
			r.pull(&r.onFact, AnyNotable, n.id, 0, cause{it: n.id}, nil)
		}
	}
}

// Watch has a monitor told of every report of the fact.
func (f *Fact[F]) Watch(w *Watch, watch func(node NodeID, details F)) {
	state := w.run.fact(&f.info)
	watchers, _ := state.watchers.([]func(NodeID, F))
	state.watchers = append(watchers, watch)
	w.facts = append(w.facts, &f.info)
}
