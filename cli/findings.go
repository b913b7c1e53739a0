package cli

import (
	"context"
	"slices"

	"github.com/simrun/simrun/report"
	"github.com/simrun/simrun/scenarios"
	"github.com/simrun/simrun/search"
	"github.com/simrun/simrun/sim"
)

// findings prints and saves the failures of a sweep.
type findings struct {
	*app
	target  *target
	flags   *sweepFlags
	firsts  []*search.Outcome // of each kind of failure
	files   map[uint64]string
	saveErr error
}

// add prints a failure before it tries to save it, so that no full disk can lose the seed.
func (f *findings) add(o *search.Outcome) {
	seed, failure := o.Scenario.Seed, o.Result.Failure
	if slices.ContainsFunc(f.firsts, func(first *search.Outcome) bool { return first.Result.Failure.SameAs(failure) }) {
		f.sayf("seed %d: %s again\n", seed, failure.Property)
	} else {
		f.firsts = append(f.firsts, o)
		replay := f.target.replay("run", seed)
		if failure.Property == sim.Determinism || failure.Property == sim.Aliasing {
			replay = append(replay, "--verify")
		}
		f.sayf("%sreplay: %s\n", report.Failure(seed, failure), f.commandLine(replay...))
	}
	path := report.FailurePath(f.flags.out, o.Scenario) + ".yaml"
	if f.warnOnce(report.SaveFailure(path, f.target.Protocol, o, scenarios.Explicit)) {
		f.files[seed] = path
	}
}

// warnOnce reports whether a file was written. The failure in hand matters more than one that was not.
func (f *findings) warnOnce(err error) bool {
	if err != nil && f.saveErr == nil {
		f.saveErr = err
		f.notef("warning: %v; choose another folder with --out, or use the replay command\n", err)
	}
	return err == nil
}

// finish shrinks the first failure of each kind, and puts the files' names in the summary.
func (f *findings) finish(ctx context.Context, summary *search.Summary) {
	for _, first := range f.firsts {
		if f.flags.noShrink || ctx.Err() != nil || !search.Shrinkable(first.Result.Failure) {
			continue
		}
		shrunk, err := report.ShrinkAndSave(ctx, f.searcher(f.target), first, f.flags.out)
		if shrunk == nil {
			f.notef("warning: seed %d was not shrunk: %v\n", first.Scenario.Seed, err)
			continue
		}
		if len(f.firsts) > 1 || summary.Failed > 1 {
			f.sayf("seed %d ", first.Scenario.Seed)
		}
		if f.sayf("%s", shrunk.Story()); f.warnOnce(err) {
			f.sayf("%s", f.waysBack(shrunk))
		}
	}
	for i := range summary.Failures {
		summary.Failures[i].File = f.files[summary.Failures[i].Seed]
	}
}
