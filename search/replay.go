package search

import (
	"context"
	"fmt"

	"github.com/simrun/simrun/sim"
)

// retrySeeds is how many more noise seeds a saved failure must pass under once its run has changed.
const retrySeeds = 1000

// ReplayOptions tune [Searcher.Replay].
type ReplayOptions struct {
	Verify bool         // even if the scenario is no saved failure
	Note   func(string) // if set, is told why other seeds are tried, and what came of it
}

// Replay runs a scenario that may be a saved failure. Changed code can shift the timing and miss
// the race without fixing it. So if a saved failure passes with another fingerprint, 1,000 more
// noise seeds are tried, and the first that does not pass is returned in its place.
func (s Searcher) Replay(ctx context.Context, scenario *sim.Scenario, options ReplayOptions) (*Trial, error) {
	found := scenario.Found
	result, err := s.Run(ctx, scenario, sim.RunOptions{})
	if err == nil && (options.Verify || found != nil) { // a failure may have been saved for what only verifying sees
		err = s.Verify(ctx, scenario, result)
	}
	trial := &Trial{scenario, result}
	if err != nil || found == nil || !result.Passed() || result.Fingerprint == found.Fingerprint {
		return trial, err
	}
	note := options.Note
	if note == nil {
		note = func(string) {}
	}
	note(fmt.Sprintf("this file was saved for a violation of %s with the fingerprint %v; it now passes, but with the fingerprint %v, so the race may only have moved: trying 1,000 more noise seeds",
		found.Property, found.Fingerprint, result.Fingerprint))
	again, err := s.retry(ctx, scenario)
	if again != nil {
		note(fmt.Sprintf("it does not pass under seed %d", again.Scenario.Seed))
		return again, nil
	}
	if err == nil {
		note("it passes under all of them")
	}
	return trial, err
}

// retry returns the first run under another noise seed that does not pass, or nil.
func (s Searcher) retry(ctx context.Context, scenario *sim.Scenario) (first *Trial, err error) {
	from := scenario.Seed % (sim.MaxSeed - retrySeeds)
	_, err = s.Sweep(ctx, scenario, Plan{Seeds: Seeds{First: from + 1, Last: from + retrySeeds}, Each: func(t *Trial) {
		if !t.Result.Passed() && (first == nil || t.Result.Failure != nil) {
			first = t
		}
	}})
	return first, err
}
