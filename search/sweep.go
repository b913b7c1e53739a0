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

// Plan says which seeds to run, and how.
type Plan struct {
	Seeds     Seeds
	For       time.Duration // if set, no run begins after this much time
	Jobs      int           // 0 is one for each core
	KeepGoing bool          // go on after a failure
	// Verify checks every run as [Searcher.Verify] does. Otherwise only failures and a sample are.
	Verify bool
	// Each, if set, is given every run that counts, one at a time and in the order of their seeds.
	Each func(*Trial)
}

// verifies picks the first few seeds, then ever fewer, since verifying costs many runs. It goes by
// the seed alone, so that shards verify what one machine would.
func (p *Plan) verifies(seed uint64) bool {
	place := seed - p.Seeds.First
	return p.Verify || place < 3 || place < 1000 && place%100 == 0 || place%1000 == 0
}

// Trial is a scenario and the result of running it.
type Trial struct {
	Scenario *sim.Scenario
	Result   *sim.Result
}

// Sweep runs the scenario of each seed. Unless it is to keep going, it stops at the lowest seed
// that fails and counts nothing beyond it, so the summary does not depend on Jobs. If ctx ends it
// early, it returns what it finished, with [sim.ErrInterrupted].
func (s Searcher) Sweep(ctx context.Context, template *sim.Scenario, plan Plan) (*Summary, error) {
	w := &sweeper{Searcher: s, template: template, plan: plan, summary: NewSummary(s.Protocol), early: map[uint64]*Trial{}}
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
	plan     Plan
	next     atomic.Uint64 // the place of the next seed to hand out
	end      atomic.Uint64 // no place from here on counts
	timeUp   atomic.Bool

	mutex   sync.Mutex
	summary *Summary
	counted uint64
	early   map[uint64]*Trial // finished before one with a lower place
	err     error
}

func (w *sweeper) work(ctx context.Context) {
	for ctx.Err() == nil && (!w.timeUp.Load() || w.next.Load() == 0) {
		place := w.next.Add(1) - 1
		if place >= w.end.Load() {
			return
		}
		trial, err := w.runSeed(ctx, place)
		if !errors.Is(err, sim.ErrInterrupted) {
			w.finish(place, trial, err)
		}
	}
}

func (w *sweeper) runSeed(ctx context.Context, place uint64) (*Trial, error) {
	scenario, err := Generate(w.Protocol, w.template, w.plan.Seeds.at(place))
	if err != nil {
		return nil, err
	}
	result, err := w.Run(ctx, scenario, sim.RunOptions{Pulse: func() bool { return place < w.end.Load() }})
	if err != nil {
		return nil, err
	}
	if w.plan.verifies(w.plan.Seeds.at(place)) || result.Failure != nil {
		// An interruption here must not lose a failure that is already in hand.
		if err := w.Verify(ctx, scenario, result); err != nil && result.Failure == nil {
			return nil, err
		}
	}
	return &Trial{scenario, result}, nil
}

func (w *sweeper) finish(place uint64, trial *Trial, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch {
	case place >= w.end.Load():
		return
	case err != nil:
		w.err = err
		w.end.Store(place)
		return
	case trial.Result.Failure != nil && !w.plan.KeepGoing:
		w.err = nil
		w.end.Store(place + 1)
	}
	for w.early[place] = trial; w.early[w.counted] != nil; w.counted++ {
		w.count(w.counted)
	}
}

func (w *sweeper) count(place uint64) {
	trial := w.early[place]
	delete(w.early, place)
	if place >= w.end.Load() {
		return
	}
	w.summary.add(trial)
	if w.plan.Each != nil {
		w.plan.Each(trial)
	}
}
