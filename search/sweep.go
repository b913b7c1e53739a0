package search

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/simrun/simrun/sim"
)

// verifiedSeeds is how many of a sweep's first seeds are checked for determinism and aliasing.
const verifiedSeeds = 3

// Sweep says which seeds to run, and how.
type Sweep struct {
	Seeds     Seeds
	For       time.Duration // if set, no run begins after this much time
	Jobs      int           // 0 is one for each core
	KeepGoing bool          // go on after a failure
	// Each, if set, is given every run that counts, one at a time and in the order of their seeds.
	Each func(*Outcome)
}

// Outcome is a scenario and the result of running it.
type Outcome struct {
	Scenario *sim.Scenario
	Result   *sim.Result
}

// Sweep runs the scenario of each seed. Unless it is to keep going, it stops at the lowest seed
// that fails and counts nothing beyond it, so the summary does not depend on Jobs. If ctx ends it
// early, it returns what it finished, with [sim.ErrInterrupted].
func (s Searcher) Sweep(ctx context.Context, template *sim.Scenario, plan Sweep) (*Summary, error) {
	w := &sweeper{Searcher: s, template: template, plan: plan, summary: NewSummary(s.Protocol), early: map[uint64]*Outcome{}}
	w.end.Store(plan.Seeds.Count())
	if plan.For > 0 {
		defer time.AfterFunc(plan.For, func() { w.timeUp.Store(true) }).Stop()
	}
	var workers sync.WaitGroup
	for range cmp.Or(plan.Jobs, runtime.GOMAXPROCS(0)) {
		workers.Go(func() { w.work(ctx) })
	}
	workers.Wait()
	// An interruption leaves gaps, and what was found beyond one must not be lost.
	for _, place := range slices.Sorted(maps.Keys(w.early)) {
		w.count(place)
	}
	if w.err == nil && ctx.Err() != nil {
		w.err = sim.ErrInterrupted
	}
	return w.summary, w.err
}

type sweeper struct {
	Searcher
	template *sim.Scenario
	plan     Sweep
	next     atomic.Uint64 // the place of the next seed to hand out
	end      atomic.Uint64 // no place from here on counts
	timeUp   atomic.Bool

	mutex   sync.Mutex
	summary *Summary
	counted uint64
	early   map[uint64]*Outcome // finished before one with a lower place
	err     error
}

func (w *sweeper) work(ctx context.Context) {
	for ctx.Err() == nil && (!w.timeUp.Load() || w.next.Load() == 0) {
		place := w.next.Add(1) - 1
		if place >= w.end.Load() {
			return
		}
		outcome, err := w.runSeed(ctx, place)
		if !errors.Is(err, sim.ErrInterrupted) {
			w.finish(place, outcome, err)
		}
	}
}

func (w *sweeper) runSeed(ctx context.Context, place uint64) (*Outcome, error) {
	scenario, err := Generate(w.Protocol, w.template, w.plan.Seeds.at(place))
	if err != nil {
		return nil, err
	}
	result, err := w.Run(ctx, scenario, sim.Options{Pulse: func() bool { return place < w.end.Load() }})
	if err != nil {
		return nil, err
	}
	if place < verifiedSeeds || result.Failure != nil {
		// An interruption here must not lose a failure that is already in hand.
		if err := w.Verify(ctx, scenario, result); err != nil && result.Failure == nil {
			return nil, err
		}
	}
	return &Outcome{scenario, result}, nil
}

func (w *sweeper) finish(place uint64, outcome *Outcome, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch {
	case place >= w.end.Load():
		return
	case err != nil:
		w.err = err
		w.end.Store(place)
		return
	case outcome.Result.Failure != nil && !w.plan.KeepGoing:
		w.err = nil
		w.end.Store(place + 1)
	}
	for w.early[place] = outcome; w.early[w.counted] != nil; w.counted++ {
		w.count(w.counted)
	}
}

func (w *sweeper) count(place uint64) {
	outcome := w.early[place]
	delete(w.early, place)
	if place >= w.end.Load() {
		return
	}
	w.summary.add(outcome)
	if w.plan.Each != nil {
		w.plan.Each(outcome)
	}
}
