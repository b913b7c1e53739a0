package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simrun/simrun/search"
	"github.com/simrun/simrun/sim"
)

// runsToWarn is how long a sweep must be before a fact that it never reached is worth a warning.
const runsToWarn = 20

// Doubts gathers the reasons to think that a sweep which passed has checked less than it seems.
type Doubts struct {
	protocol *sim.Protocol
	template *sim.Scenario
	acted    []bool // by step of the template
}

// NewDoubts returns the doubts of a sweep that is yet to run.
func NewDoubts(p *sim.Protocol, template *sim.Scenario) *Doubts {
	return &Doubts{p, template, make([]bool, len(template.Steps))}
}

// Add takes note of a run.
func (d *Doubts) Add(result *sim.Result) {
	for i := range d.acted {
		d.acted[i] = d.acted[i] || result.Steps[i] == sim.Done
	}
}

// Warnings words the doubts that are left at the end.
func (d *Doubts) Warnings(summary *search.Summary) []string {
	warnings := []string{}
	switch {
	case summary.Runs == 0:
		return append(warnings, "no seed was run, so nothing was checked")
	case summary.Failed > 0:
		return warnings
	}
	for i, acted := range d.acted {
		if !acted && len(warnings) < mostStepsListed {
			warnings = append(warnings, fmt.Sprintf("step %d did nothing in any run: it never fired, or found no target", i+1))
		}
	}
	if warning, unanswered := NoAnswer(summary.Stats); unanswered {
		warnings = append(warnings, warning)
	}
	return append(warnings, d.idleMonitors(summary)...)
}

// NoAnswer warns if clients asked and never learned an outcome, which every model allows.
func NoAnswer(stats sim.Stats) (warning string, applies bool) {
	return "no operation was answered, so the check of the history shows nothing", stats.OpsUnknown > 0 && stats.OpsOK+stats.OpsFailed == 0
}

// idleMonitors warns of each monitor that watches a fact which no run reported. A template that
// fixes options or limits chaos may well rule a fact out, so then a declared fact is warned of
// only if there was no fact at all.
func (d *Doubts) idleMonitors(summary *search.Summary) (warnings []string) {
	example, err := search.Generate(d.protocol, d.template, 1)
	if err != nil || summary.Runs < runsToWarn {
		return nil
	}
	config, err := sim.Configure(d.protocol, example)
	if err != nil {
		return nil
	}
	chaos, someFact := d.template.Chaos, false
	narrowed := chaos == nil || chaos.Down != nil || len(chaos.Kinds) < len(sim.ChaosKinds()) || len(d.template.Options) > 0
	for _, runs := range summary.Facts {
		someFact = someFact || runs > 0
	}
	excused := func(fact string) bool {
		runs, declared := summary.Facts[fact]
		return runs > 0 || declared && narrowed && someFact
	}
	for _, monitor := range d.protocol.Monitors {
		missing := slices.DeleteFunc(monitor.Needs(config), excused)
		if slices.Sort(missing); len(missing) > 0 && monitor.Property != "" {
			warnings = append(warnings, fmt.Sprintf("the %s monitor needs %s, which no run reported; it may have checked nothing",
				monitor.Property, strings.Join(slices.Compact(missing), " and ")))
		}
	}
	return warnings
}
