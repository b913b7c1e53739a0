package twopc_test

import (
	"fmt"
	"time"

	"github.com/simrun/simrun/net"
	"github.com/simrun/simrun/protocols/twopc"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/txn"
)

// The first transfer commits on both participants, and the second on neither.
func Example() {
	s := sim.NewScenario(twopc.Protocol)
	s.Workload.Clients, s.Settle = 0, 0
	s.Options = map[string]string{"balances": "alice=100,bob=50"}
	for i, op := range []any{txn.Transfer{From: "alice", To: "bob", Amount: 80}, txn.Transfer{From: "alice", To: "bob", Amount: 80}, txn.Audit{}} {
		s.Steps = append(s.Steps, sim.Step{At: time.Duration(i) * time.Second, Do: sim.Call{Client: net.Client(1), Op: op}})
	}
	result, err := sim.Run(twopc.Protocol, s, sim.RunOptions{})
	if err != nil {
		panic(err)
	}
	for _, op := range result.History {
		fmt.Printf("%v: %v\n", op.Input, op.Result)
	}
	// Output:
	// txn [write alice=100, write bob=50]: ok
	// transfer 80 from alice to bob: ok
	// transfer 80 from alice to bob: fail
	// audit: ok {alice=20 bob=130}
}
