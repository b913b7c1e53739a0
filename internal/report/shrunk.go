package report

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/simrun/simrun/clock"
	"github.com/simrun/simrun/scenarios"
	"github.com/simrun/simrun/search"
	"github.com/simrun/simrun/sim"
)

const mostStorySteps = 25

// Shrunk is the JSON form of a shrunk failure.
type Shrunk struct {
	Property string      `json:"property"`
	Message  string      `json:"message"`
	Before   search.Size `json:"before"`
	After    search.Size `json:"after"`
	File     string      `json:"file"`

	trial *search.Trial
}

// NewShrunk compares a failure with what it was shrunk to.
func NewShrunk(p *sim.Protocol, before, after *search.Trial) *Shrunk {
	v := after.Result.Violation
	return &Shrunk{Property: v.Property, Message: v.Message, Before: search.SizeOf(p, before), After: search.SizeOf(p, after), trial: after}
}

// Story tells the shrunk failure: its steps, and what then goes wrong.
func (s *Shrunk) Story() string {
	var story strings.Builder
	fmt.Fprintf(&story, "shrunk from %s and %s to %s and %s on %s:\n", Count(s.Before.Steps, "step"), Count(s.Before.Ops, "operation"),
		Count(s.After.Steps, "step"), Count(s.After.Ops, "operation"), Count(s.After.Nodes, "node"))
	steps := s.trial.Scenario.Steps
	for _, step := range steps[:min(len(steps), mostStorySteps)] {
		story.WriteString("  - " + scenarios.FormatStep(step) + "\n")
	}
	if len(steps) > mostStorySteps {
		fmt.Fprintf(&story, "  and %d more\n", len(steps)-mostStorySteps)
	}
	result := s.trial.Result
	if ops := result.Violation.Ops; len(ops) > 0 && result.History[ops[0]].Start >= result.SettledFrom {
		fmt.Fprintf(&story, "  at %s the faults end, and %s checks on the cluster\n", clock.Stamp(result.SettledFrom), result.History[ops[0]].Client)
	}
	return story.String() + indent(s.Message, "  ")
}

// ShrinkAndSave shrinks a failure, and writes the result to the path of the failure's seed in
// folder. The scenario as it was found goes beside it, as NAME-unshrunk.yaml. If only writing
// fails, the shrunk failure is returned with the error, and without a File.
func ShrinkAndSave(ctx context.Context, searcher search.Searcher, failed *search.Trial, folder string) (*Shrunk, error) {
	small, err := searcher.Shrink(ctx, failed)
	if err != nil && !errors.Is(err, sim.ErrInterrupted) {
		return nil, err
	}
	p, path := searcher.Protocol, FailurePath(folder, failed.Scenario)
	shrunk := NewShrunk(p, failed, small)
	if err := SaveFailure(path+"-unshrunk.yaml", p, failed, scenarios.Explicit); err != nil {
		return shrunk, err
	}
	return shrunk, shrunk.Save(path+".yaml", p)
}

// Trial returns the shrunk scenario and its result.
func (s *Shrunk) Trial() *search.Trial { return s.trial }

// Save writes the shrunk scenario, with the defaults left out.
func (s *Shrunk) Save(path string, p *sim.Protocol) error {
	err := SaveFailure(path, p, s.trial, scenarios.Brief)
	if err == nil {
		s.File = path
	}
	return err
}
