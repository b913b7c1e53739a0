package etcdraft_test

import (
	"fmt"
	"time"

	"github.com/simrun/simrun/protocols/etcdraft"
	"github.com/simrun/simrun/sim"
)

// Crash the library's leader while clients are at work, and check what they saw.
func Example() {
	scenario := sim.NewScenario(etcdraft.Protocol)
	scenario.Duration = 2 * time.Second
	scenario.Steps = []sim.Step{{At: time.Second, Do: sim.Crash{sim.Leader}, For: 500 * time.Millisecond}}

	result, err := sim.Run(etcdraft.Protocol, scenario, sim.RunOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Verdict, "after", result.Facts["Elected"], "elections")
	// Output: ok after 2 elections
}
