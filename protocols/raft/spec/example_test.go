package spec_test

import (
	"fmt"

	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// usurper takes the lead without asking anyone.
type usurper struct{}

func (usurper) Receive(sim.NodeID, sim.Message) {}

func Example() {
	protocol := &sim.Protocol{
		Name: "my-raft", Workload: kv.Workload,
		Roles: spec.Roles, Facts: spec.Facts, Monitors: spec.Monitors, Stats: spec.Stats,
		Boot: func(env *sim.Env) sim.Node {
			env.SetRole(spec.Leader, 1)
			spec.Elected.Report(env, spec.Election{Term: 1})
			return usurper{}
		},
	}
	result, err := sim.Run(protocol, sim.NewScenario(protocol), sim.RunOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Violation)
	// Output: election-safety violated at 0s: n1 and n2 were both elected in term 1
}
