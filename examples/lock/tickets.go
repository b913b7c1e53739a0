package main

import (
	"github.com/simrun/simrun/check"
	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/sim"
)

// Take returns the next ticket number. In a scenario file it is `take: {}`.
type Take struct{}

// tickets is all that the simulator needs to drive and to judge the service: how to draw an
// operation, and what one counter on one thread would answer.
var tickets = &sim.Workload{
	Operations: []sim.Operation{
		// Retrying keeps the check cheap: every Take whose outcome is unknown could explain any gap.
		sim.Op("take the next ticket", 1, func(*sim.Draw) Take { return Take{} }, sim.UntilAnswered),
	},
	Model: check.Model[int]{
		Apply: func(sold int, _ any) (int, history.Result) { return sold + 1, history.OK(sold + 1) },
	},
}
