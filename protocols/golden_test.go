package protocols_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simrun/simrun/protocols"
	"github.com/simrun/simrun/scenarios"
	"github.com/simrun/simrun/search"
	"github.com/simrun/simrun/sim"
)

// TestGoldenFingerprints guards determinism, and shows any change to what a seed or a scenario
// means. .ci/platforms runs it on other processors too.
func TestGoldenFingerprints(t *testing.T) {
	const path = "testdata/fingerprints.txt"
	var lines strings.Builder
	reader := scenarios.Reader{Protocols: protocols.All}
	stories, _ := filepath.Glob("zoo/*.yaml")
	files := reader.Lessons()
	for _, story := range stories {
		file, err := reader.ReadFile(story)
		require.NoError(t, err)
		files = append(files, file)
	}
	for _, p := range protocols.All {
		calm := sim.NewScenario(p)
		calm.Workload.Ops = 100
		fmt.Fprintf(&lines, "%s calm %v\n", p.Name, run(t, p, calm).Fingerprint)
		summary, err := search.Searcher{Protocol: p}.Sweep(t.Context(), search.AllChaos(p), search.Plan{Seeds: search.Seeds{First: 1, Last: 20}})
		require.NoError(t, err)
		fmt.Fprintf(&lines, "%s seeds 1..20 %v\n", p.Name, summary.Fingerprint)
		fmt.Fprintf(&lines, "%s highest seeds %x\n", p.Name, highestSeeds(t, p))

		told := sha256.New()
		for _, file := range files {
			if file.Protocol == p {
				result := run(t, p, file.Scenario)
				_, _ = fmt.Fprintln(told, result.Fingerprint, result.Verdict, result.Violation)
			}
		}
		fmt.Fprintf(&lines, "%s lessons and zoo %.8x\n", p.Name, told.Sum(nil))
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(lines.String()), 0o644))
	}
	golden, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(golden), lines.String())
}

// highestSeeds hashes the saved scenarios and the runs of seeds that no int of 32 bits holds.
func highestSeeds(t *testing.T, p *sim.Protocol) []byte {
	sum := sha256.New()
	for seed := uint64(sim.MaxSeed); seed > sim.MaxSeed-100; seed-- {
		s, err := search.Generate(p, search.AllChaos(p), seed)
		require.NoError(t, err)
		_, _ = fmt.Fprintln(sum, string(scenarios.Format(p, s, scenarios.Explicit)), run(t, p, s).Fingerprint)
	}
	return sum.Sum(nil)[:8]
}
