package simtest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simrun/simrun/check"
	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/internal/toy"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/simtest"
	"github.com/simrun/simrun/workload/kv"
)

var register = toy.Register(nil)

// spy is a test whose failure is kept, and not passed on.
type spy struct {
	testing.TB
	log      strings.Builder
	failed   bool
	deadline time.Time
}

func (s *spy) Log(args ...any)                   { fmt.Fprintln(&s.log, args...) }
func (s *spy) Logf(format string, args ...any)   { s.Log(fmt.Sprintf(format, args...)) }
func (s *spy) Deadline() (time.Time, bool)       { return s.deadline, !s.deadline.IsZero() }
func (s *spy) Fatalf(format string, args ...any) { s.Fatal(fmt.Sprintf(format, args...)) }

func (s *spy) Skipf(format string, args ...any) {
	s.Logf("skipped: "+format, args...)
}

func (s *spy) Cleanup(clean func()) { clean() }

func (s *spy) Fatal(args ...any) {
	s.Log(args...)
	s.failed = true
	runtime.Goexit()
}

func (s *spy) run(test func(testing.TB)) (log string, failed bool) {
	var done sync.WaitGroup
	done.Add(1)
	go func() {
		defer done.Done()
		test(s)
	}()
	done.Wait()
	return s.log.String(), s.failed
}

func sweep(t *testing.T, options ...simtest.Option) (log string, failed bool) {
	return (&spy{TB: t}).run(func(t testing.TB) { simtest.Sweep(t, register, options...) })
}

func ExampleSweep() {
	var t *testing.T // the test's own
	simtest.Sweep(t, register, simtest.Seeds(200), simtest.Chaos("crash", "partition"))
}

func TestSweepsRunInParallel(t *testing.T) {
	for _, nodes := range []int{1, 2, 3} {
		t.Run(fmt.Sprint(nodes), func(t *testing.T) {
			t.Parallel()
			log, failed := sweep(t, simtest.Nodes(nodes), simtest.Seeds(30), simtest.Set("pace", 20*time.Millisecond))
			assert.False(t, failed, log)
		})
	}
}

func TestAFailureIsShrunkSavedAndReplayed(t *testing.T) {
	t.Chdir(t.TempDir())
	log, failed := sweep(t, simtest.Set("sync", false))
	require.True(t, failed)
	assert.Contains(t, log, "to 1 step and 1 operation")
	replay := regexp.MustCompile(`replay: SIMRUN_SCENARIO=(\S+) SIMRUN_TRACE=1 go test -run '\^` + t.Name() + `\$' \S+/simtest\n`).FindStringSubmatch(log)
	require.NotNil(t, replay, log)

	// Kept under testdata, it fails a sweep that would itself pass.
	require.NoError(t, os.CopyFS("testdata/kept", os.DirFS(filepath.Dir(replay[1]))))
	require.NoError(t, os.WriteFile("testdata/a.json", []byte(`{"not": "ours"}`), 0o600))
	log, failed = sweep(t, simtest.Seeds(1))
	assert.True(t, failed)
	assert.Contains(t, log, "testdata/kept/toy-")

	t.Setenv("SIMRUN_SCENARIO", replay[1])
	t.Setenv("SIMRUN_TRACE", "1")
	log, failed = sweep(t)
	assert.True(t, failed)
	assert.Contains(t, log, "n1  crashes")
}

func TestABrokenScenarioUnderTestdataFails(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("testdata", 0o700))
	require.NoError(t, os.WriteFile("testdata/a.yaml", []byte("protocol: toy\nstpes: []"), 0o600))
	log, failed := sweep(t, simtest.Seeds(1))
	assert.True(t, failed)
	assert.Contains(t, log, "testdata/a.yaml:2")
}

func TestTheEnvironmentChoosesSeeds(t *testing.T) {
	for _, c := range []struct{ seed, seeds, want string }{
		{"7", "", "1 run passed, from seed 7"}, {"5..9", "", "5 runs passed, from seed 5"}, {"", "12", "12 runs passed, from seed 1"},
		{"random", "4", `4 runs passed, from seed \d{8,}`}, {"seven", "", `SIMRUN_SEED: "seven" is not a seed`},
	} {
		t.Setenv("SIMRUN_SEED", c.seed)
		t.Setenv("SIMRUN_SEEDS", c.seeds)
		log, _ := sweep(t)
		assert.Regexp(t, c.want, log)
	}
}

func TestASweepEndsBeforeTheDeadline(t *testing.T) {
	t.Setenv("SIMRUN_FOR", "100h")
	log, failed := (&spy{TB: t, deadline: time.Now().Add(2 * time.Second)}).run(func(t testing.TB) { simtest.Sweep(t, register) })
	assert.False(t, failed, log)
}

type undecided struct{ check.Checker }

func (undecided) Linearizable([]history.Op, check.Options) check.Finding {
	return check.Finding{Verdict: check.Inconclusive, Message: "too hard"}
}

func TestInconclusiveFailsUnlessAllowed(t *testing.T) {
	p, workload := toy.Register(nil), *kv.Workload
	p.Workload, workload.Model = &workload, undecided{}
	log, failed := (&spy{TB: t}).run(func(t testing.TB) { simtest.Sweep(t, p, simtest.Seeds(3)) })
	assert.True(t, failed)
	assert.Contains(t, log, "replay: SIMRUN_SEED=1 ")
	simtest.Sweep(t, p, simtest.Seeds(3), simtest.AllowInconclusive())
}

func TestRunTakesAScenarioIndentedAsGoIs(t *testing.T) {
	result := simtest.Run(t, register, `
		steps:
			- {at: 0s, client: c1, put: {key: x, value: 1}}
			- {when: previous, restart: n1}
	`)
	assert.Equal(t, int64(1), result.Stats.Crashes)
}

func TestOptionsKeepAScenariosExpectations(t *testing.T) {
	t.Chdir(t.TempDir())
	log, failed := sweep(t, simtest.Scenario("steps: [{at: 0s, client: c1, get: {key: x}, returns: 99}]"), simtest.Set("pace", "20ms"))
	assert.True(t, failed)
	assert.Contains(t, log, "to return 99")
}

func TestNoKeptScenarioIsPassedOver(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("testdata/toy", 0o700))
	for path, c := range map[string][2]string{
		"testdata/a.yaml":     {"steps: [{at: 0s, client: c1, get: {key: x}, returns: 99}]", "to return 99"},
		"testdata/toy/a.yaml": {"protocol: former-name", `unknown protocol "former-name"`},
	} {
		require.NoError(t, os.WriteFile(path, []byte(c[0]), 0o600))
		log, failed := sweep(t, simtest.Seeds(1))
		assert.True(t, failed)
		assert.Contains(t, log, c[1])
		require.NoError(t, os.Remove(path))
	}
	require.NoError(t, os.WriteFile("other.yaml", []byte("protocol: raft"), 0o600))
	t.Setenv("SIMRUN_SCENARIO", "other.yaml")
	log, _ := sweep(t)
	assert.Contains(t, log, "skipped: SIMRUN_SCENARIO is set")
}

func TestFindsFailsUnlessThatPropertyBreaks(t *testing.T) {
	found := simtest.Finds(t, register, "linearizability", simtest.Set("sync", false))
	assert.Positive(t, found.Result.Stats.Crashes)
	for want, option := range map[string]simtest.Option{"no violation of panic in 5 runs": simtest.Seeds(5), "linearizability violated": simtest.Set("sync", false)} {
		log, failed := (&spy{TB: t}).run(func(t testing.TB) { simtest.Finds(t, register, "panic", option) })
		assert.True(t, failed)
		assert.Contains(t, log, want)
	}
}

func TestAliasingInARareRunIsFoundByTheSampleOrByVerify(t *testing.T) {
	aliasesUnder := func(seed uint64) *sim.Protocol {
		return toy.Register(func(env *sim.Env) toy.Node {
			record := new(int)
			if env.Broadcast(record); env.Config.Scenario.Seed == seed {
				*record = 1
			}
			return nil
		})
	}
	assert.Equal(t, uint64(101), simtest.Finds(t, aliasesUnder(101), sim.Aliasing).Scenario.Seed)
	assert.Equal(t, uint64(7), simtest.Finds(t, aliasesUnder(7), sim.Aliasing, simtest.Verify()).Scenario.Seed)
}
