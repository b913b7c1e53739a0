package sim_test

import (
	"fmt"
	"time"

	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// inMemory is a store that keeps nothing on disk.
type inMemory struct {
	env   *sim.Env
	store kv.Store
}

func (n *inMemory) Receive(_ sim.NodeID, msg sim.Message) {
	request := msg.(*sim.Request)
	n.env.Reply(request, n.store.Apply(request))
}

func Example() {
	p := &sim.Protocol{Name: "memory", Workload: kv.Workload, Boot: func(env *sim.Env) sim.Node { return &inMemory{env: env} }}
	s := sim.NewScenario(p)
	s.Nodes, s.Workload.Clients = sim.Nodes{Total: 1}, 0
	s.Steps = []sim.Step{
		{At: 0, Do: sim.Call{Client: -1, Op: kv.Put{Key: "x", Value: 1}}},
		{At: time.Second, Do: sim.Restart{"n1"}},
	}
	result, err := sim.Run(p, s, sim.RunOptions{})
	fmt.Println(result.Violation.Property, err)
	// Output: linearizability <nil>
}
