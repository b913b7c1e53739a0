package threepc_test

import (
	"fmt"
	"time"

	"github.com/simrun/simrun/net"
	"github.com/simrun/simrun/protocols/threepc"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/txn"
)

// The coordinator dies for good after one pre-commit. The participants commit without it.
func Example() {
	s := sim.NewScenario(threepc.Protocol)
	s.Workload.Clients, s.Settle = 0, 0
	s.Options = map[string]string{"balances": "alice=100,bob=50"}
	s.Steps = []sim.Step{
		{Do: sim.Call{Client: net.Client(1), Op: txn.Transfer{From: "alice", To: "bob", Amount: 30}}},
		{When: &sim.Trigger{Send: "PreCommit", To: "n3"}, Do: sim.Crash{"coordinator"}},
		{At: time.Second, Do: sim.Call{Client: net.Client(2), Op: txn.Get{Key: "bob"}}},
	}
	result, err := sim.Run(threepc.Protocol, s, sim.RunOptions{})
	if err != nil {
		panic(err)
	}
	for _, op := range result.History[1:] {
		fmt.Printf("%v: %v\n", op.Input, op.Result)
	}
	// Output:
	// transfer 30 from alice to bob: unknown
	// get bob: ok 80
}
