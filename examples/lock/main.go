// Command lock is a ticket counter behind a lock service. A worker takes the lock as a lease, reads
// the counter, works for a while and writes the counter back. If it is paused in between, its lease
// runs out without its knowing, and its late write undoes another's:
//
//	go run ./examples/lock sweep lock --chaos pause --set fencing=false
//
// With fencing tokens the server refuses that write, and every sweep passes.
package main

import (
	"time"

	"github.com/simrun/simrun/cli"
	"github.com/simrun/simrun/sim"
)

const (
	serverID = sim.NodeID(1)
	lease    = 100 * time.Millisecond
)

var fencing = &sim.Option[bool]{
	Name: "fencing", Summary: "the server takes a write only with the token of the latest lease",
	Default: true, Unsafe: []bool{false},
}

// Protocol has two kinds of node, and operations of its own.
var Protocol = &sim.Protocol{
	Name:     "lock",
	Summary:  "a ticket counter behind leases, with fencing tokens",
	Workload: tickets,
	Boot: func(env *sim.Env) sim.Node {
		if env.ID() == serverID {
			return bootServer(env)
		}
		return bootWorker(env)
	},
	Groups: []sim.Group{
		{Name: "server", Summary: "holds the lock and the counter", Default: 1, Least: 1, Most: 1},
		{Name: "worker", Summary: "sells tickets", Default: 2, Least: 1, Draw: []int{2, 3}, Serves: true},
	},
	Options: []sim.AnyOption{fencing},
	Messages: []sim.MessageKind{
		{Name: "Acquire", Summary: "a worker asks for the lock"},
		{Name: "Grant", Summary: "a lease, its token and the counter"},
		{Name: "Write", Summary: "the new counter; it also gives the lock back"},
	},
	Facts:   []sim.AnyFact{granted, fenced},
	Timeout: func(*sim.Config) time.Duration { return lease },
}

var (
	granted = sim.NewFact[Grant]("Granted", "the server gave a worker the lock")
	fenced  = sim.NewFact[Write]("Fenced", "the server refused a write whose lease had passed on")
)

func main() { cli.Main(Protocol) }
