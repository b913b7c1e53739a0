package paxos_test

import (
	"fmt"
	"time"

	"github.com/simrun/simrun/net"
	"github.com/simrun/simrun/protocols/paxos"
	"github.com/simrun/simrun/sim"
)

// The first proposal wins, although its proposer dies before the second is made.
func Example() {
	s := sim.NewScenario(paxos.Protocol)
	s.Workload.Clients, s.Settle = 0, 0
	s.Steps = []sim.Step{
		{Do: sim.Call{Client: net.Client(1), Via: "n1", Op: paxos.Propose{Value: "alpha"}}},
		{At: time.Second, Do: sim.Crash{"n1"}},
		{At: 2 * time.Second, Do: sim.Call{Client: net.Client(2), Via: "n2", Op: paxos.Propose{Value: "beta"}}},
	}
	result, err := sim.Run(paxos.Protocol, s, sim.RunOptions{})
	if err != nil {
		panic(err)
	}
	for _, op := range result.History {
		fmt.Printf("%s: %v: %v\n", op.Client, op.Input, op.Result)
	}
	// Output:
	// c1: propose "alpha": ok
	// c2: propose "beta": fail, saw "alpha"
}
