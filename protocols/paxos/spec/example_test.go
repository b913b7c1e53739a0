package spec_test

import (
	"fmt"

	"github.com/simrun/simrun/protocols/paxos/spec"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// stubborn is a node that decides alone.
type stubborn struct{}

func (stubborn) Receive(sim.NodeID, sim.Message) {}

// A protocol gets the checks by declaring the facts and monitors, and reporting what its nodes do.
func Example() {
	p := &sim.Protocol{
		Name: "stubborn", Workload: kv.Workload, Facts: spec.Facts, Monitors: spec.Monitors,
		Boot: func(env *sim.Env) sim.Node {
			spec.Learned.Report(env, spec.Decree{Value: env.ID().String()})
			return stubborn{}
		},
	}
	result, err := sim.Run(p, sim.NewScenario(p), sim.RunOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Violation)
	// Output: agreement violated at 0s: n2 learned "n2", but n1 had learned "n1"
}
