package simtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/simrun/simrun/clock"
	"github.com/simrun/simrun/internal/harness"
	"github.com/simrun/simrun/internal/report"
	"github.com/simrun/simrun/scenarios"
	"github.com/simrun/simrun/search"
	"github.com/simrun/simrun/sim"
)

func mustPass(t testing.TB, h *harness.Harness, file *scenarios.File) *search.Summary {
	t.Helper()
	plan, err := planOf(h.Settings)
	h.Must(err)
	ctx := t.Context()
	if left, limited := timeLeft(t); limited {
		// Half is for the sweep, and most of the rest for shrinking what it finds.
		plan.For = max(min(cmp.Or(plan.For, left), left/2), time.Nanosecond)
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, left*9/10)
		defer cancel()
	}
	var first, failed *search.Trial
	doubts := report.NewDoubts(file.Protocol, file.Scenario)
	plan.Each = func(o *search.Trial) {
		doubts.Add(o.Result)
		if first = cmp.Or(first, o); h.Fails(o.Result) && (failed == nil || o.Result.Failure != nil) {
			failed = o
		}
	}
	summary, err := h.Searcher.Sweep(ctx, file.Scenario, plan)
	if failed != nil {
		t.Fatal("\n" + tell(ctx, h, failed, plan.Seeds.Count() == 1))
	}
	if first == nil || ctx.Err() == nil {
		h.Must(file.Locate(err))
	}
	if plan.Seeds.Count() == 1 {
		h.Trace(first.Scenario)
	}
	t.Logf("%s: %s passed, from seed %d", file.Protocol.Name, report.Count(summary.Runs-summary.Inconclusive, "run"), plan.Seeds.First)
	if summary.Inconclusive > 0 {
		h.Warn(report.Count(summary.Inconclusive, "run") + " ended inconclusive, which this test allows")
	}
	for _, warning := range doubts.Warnings(summary) {
		h.Warn(warning)
	}
	return summary
}

func timeLeft(t testing.TB) (time.Duration, bool) {
	if test, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		deadline, limited := test.Deadline()
		return time.Until(deadline), limited
	}
	return 0, false
}

func planOf(s settings) (plan search.Plan, err error) {
	count := s.Seeds
	if count == 0 {
		return plan, errors.New("simtest.Seeds needs a count from 1 up")
	}
	if testing.Short() {
		count = max(count/10, 1)
	}
	plan.For, plan.Verify = s.Budget, s.Verify
	if text := os.Getenv(harness.EnvFor); text != "" {
		if plan.For, err = clock.Parse(text); err != nil {
			return plan, fmt.Errorf("%s: %w", harness.EnvFor, err)
		}
		if plan.For > 0 {
			count = sim.MaxSeed
		}
	}
	plan.Seeds = search.Seeds{First: 1, Last: count}
	many := os.Getenv(harness.EnvSeeds)
	if many != "" {
		if plan.Seeds, err = search.ParseSeeds(many, count); err != nil {
			return plan, fmt.Errorf("%s: %w", harness.EnvSeeds, err)
		}
	}
	if text := os.Getenv(harness.EnvSeed); text != "" {
		if plan.Seeds, err = moveSeeds(text, plan.Seeds.Count(), many != ""); err != nil {
			return plan, fmt.Errorf("%s: %w", harness.EnvSeed, err)
		}
	}
	return plan, nil
}

// moveSeeds reads SIMRUN_SEED. One seed stands alone, unless the environment gave a count too.
func moveSeeds(text string, count uint64, counted bool) (search.Seeds, error) {
	isRange := strings.Contains(text, "..")
	if isRange && counted {
		return search.Seeds{}, fmt.Errorf("this range and %s both say how many seeds; keep one", harness.EnvSeeds)
	}
	if isRange || strings.EqualFold(text, "random") {
		return search.ParseSeeds(text, count)
	}
	if !counted {
		count = 1
	}
	first, err := search.ParseSeed(text)
	return search.Seeds{First: first, Last: min(first+count-1, sim.MaxSeed)}, err
}

// tell shrinks and saves a failure, and returns its story with the ways back to it.
func tell(ctx context.Context, h *harness.Harness, failed *search.Trial, onlySeed bool) string {
	h.T.Helper()
	text, shown := harness.Verdict(failed), failed
	replay := h.Replay(harness.EnvSeed, fmt.Sprint(failed.Scenario.Seed))
	if search.Shrinkable(failed.Result.Failure) {
		shrunk, err := report.ShrinkAndSave(ctx, h.Searcher, failed, h.Folder())
		if shrunk != nil {
			text, shown = text+report.Printable(shrunk.Story()), shrunk.Trial()
		}
		if err != nil {
			text += err.Error() + "\n"
		} else {
			replay = h.ReplayFile(shrunk.File) + "\nto keep it as a regression test, copy that file into testdata"
		}
	}
	if onlySeed {
		h.Trace(failed.Scenario)
	} else {
		h.Trace(shown.Scenario)
	}
	return text + h.WritePage(report.FailurePath(h.Folder(), failed.Scenario)+".html", shown.Scenario) + "replay: " + replay
}
