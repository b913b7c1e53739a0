package raft_test

import (
	"fmt"
	"time"

	"github.com/simrun/simrun/protocols/raft"
	"github.com/simrun/simrun/sim"
)

// The leader crashes under load, and the others carry on without it.
func Example() {
	s := sim.NewScenario(raft.Protocol)
	s.Steps = []sim.Step{{At: time.Second, Do: sim.Crash{sim.Leader}}}
	result, err := sim.Run(raft.Protocol, s, sim.RunOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println("passed:", result.Passed(), "leaders:", result.Facts["Elected"])
	// Output: passed: true leaders: 2
}
