// Package simtest tests a protocol from go test:
//
//	func TestMyProtocol(t *testing.T) { simtest.Sweep(t, myProtocol) }
//
// That replays the scenarios kept under testdata, then runs 1,000 seeds of chaos on all cores. On
// a failure it shrinks the scenario, saves it, and prints the story and a command that replays it.
//
// The environment overrides what a test asks for, in every package at once:
//
//	SIMRUN_SEED                one seed, a range A..B, or random
//	SIMRUN_SEEDS               how many seeds
//	SIMRUN_FOR                 a time budget for each sweep, such as 5m; without a count, seeds never run out
//	SIMRUN_SCENARIO            a file to run in place of the sweep
//	SIMRUN_TRACE               1 logs the timeline of a failure or a single run; all adds routine events
//	SIMRUN_OUT                 where failures are saved; the default is simrun-out in the package's folder
//	SIMRUN_ALLOW_INCONCLUSIVE  1 lets inconclusive runs pass
package simtest

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simrun/simrun/internal/harness"
	"github.com/simrun/simrun/scenarios"
	"github.com/simrun/simrun/sim"
)

// Sweep replays the protocol's scenarios under testdata, and then runs many seeds. It fails the
// test at the lowest seed that does not pass. Under -short it runs a tenth of the seeds, and it
// stops in time for the test's deadline.
func Sweep(t testing.TB, p *sim.Protocol, options ...Option) {
	t.Helper()
	h, settings := harness.New(t, p), newSettings(options)
	h.AllowInconclusive = h.AllowInconclusive || settings.allowInconclusive
	if runChosen(h) {
		return
	}
	replayKept(h)
	sweep(t, h, template(h, settings), settings)
}

// Run runs one scenario, the text of a file that may leave out the protocol, and fails the test
// unless it passes: every check holds, or what it expects happens.
func Run(t testing.TB, p *sim.Protocol, scenario string) *sim.Result {
	t.Helper()
	h := harness.New(t, p)
	file := template(h, &settings{scenario: scenario})
	return h.RunFile(file, h.Rerun())
}

// Replay runs the protocol's scenarios under testdata, as [Sweep] does first.
func Replay(t testing.TB, p *sim.Protocol) {
	t.Helper()
	if h := harness.New(t, p); !runChosen(h) {
		replayKept(h)
	}
}

// Lesson runs a built-in lesson on p, whichever protocol it was written for, under 100 seeds. Your
// own Raft can so be held to the stories of ours.
func Lesson(t testing.TB, p *sim.Protocol, name string) {
	t.Helper()
	h := harness.New(t, p)
	if runChosen(h) {
		return
	}
	file, err := scenarios.Reader{Protocols: []*sim.Protocol{p}, Instead: p}.Open(name)
	h.Must(err)
	sweep(t, h, file, &settings{seeds: 100})
}

// Template returns the scenario that [Sweep] would draw from, for use with package search or rapidsim.
func Template(t testing.TB, p *sim.Protocol, options ...Option) *sim.Scenario {
	t.Helper()
	return template(harness.New(t, p), newSettings(options)).Scenario
}

func template(h *harness.Harness, s *settings) *scenarios.File {
	h.T.Helper()
	file, err := scenarios.Reader{Instead: h.Searcher.Protocol}.Parse("scenario", []byte(dedent(s.scenario)))
	h.Must(err)
	_, err = file.Override(s.Overrides)
	h.Must(err)
	return file
}

// dedent lets a scenario be indented with tabs, as the Go code around it is.
func dedent(text string) string {
	first := strings.TrimLeft(text, "\n")
	margin := first[:len(first)-len(strings.TrimLeft(first, "\t"))]
	lines := strings.Split(strings.TrimRight(text, "\t"), "\n")
	for i, line := range lines {
		line = strings.TrimPrefix(line, margin)
		rest := strings.TrimLeft(line, "\t")
		lines[i] = strings.Repeat("    ", len(line)-len(rest)) + rest
	}
	return strings.Join(lines, "\n")
}

func runChosen(h *harness.Harness) bool {
	h.T.Helper()
	file, asked := h.Chosen()
	if file != nil {
		h.RunFile(file, h.ReplayFile(file.Name))
	}
	return asked
}

func replayKept(h *harness.Harness) {
	h.T.Helper()
	var paths []string
	err := filepath.WalkDir("testdata", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) {
			paths = append(paths, path)
		}
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		h.Must(err)
	}
	for _, path := range paths {
		if file := h.Read(path); file != nil {
			h.RunFile(file, h.ReplayFile(path))
		}
	}
}
