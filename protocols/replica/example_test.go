package replica_test

import (
	"fmt"
	"time"

	"github.com/simrun/simrun/net"
	"github.com/simrun/simrun/protocols/replica"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// A client writes on one side of a partition and reads on the other.
func Example() {
	for _, mode := range []string{"gossip", "causal"} {
		s := sim.NewScenario(replica.Protocol)
		s.Options, s.Workload.Clients = map[string]string{"mode": mode}, 0
		s.Steps = []sim.Step{
			{Do: sim.Isolate{"n2"}, For: 500 * time.Millisecond},
			{Do: sim.Call{Client: net.Client(1), Via: "n1", Op: kv.Put{Key: "x", Value: 1}}},
			{Do: sim.Call{Client: net.Client(1), Via: "n2", Op: kv.Get{Key: "x"}}},
		}
		result, err := sim.Run(replica.Protocol, s, sim.RunOptions{})
		if err != nil {
			panic(err)
		}
		read := result.History[1]
		fmt.Printf("%s: x=%v, waited: %v\n", mode, read.Result.Value, read.End > 500*time.Millisecond)
	}
	// Output:
	// gossip: x=<nil>, waited: false
	// causal: x=1, waited: true
}
