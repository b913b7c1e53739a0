package etcdraft

import (
	"time"

	"go.etcd.io/raft/v3"

	"github.com/simrun/simrun/clock"
	"github.com/simrun/simrun/sim"
)

// node is what an application has to put around the library.
type node struct {
	env     *sim.Env
	raw     *raft.RawNode
	storage *storage
	machine *machine

	reads           string
	heartbeat       time.Duration
	electionTimeout clock.Range

	standing    standing
	committedIn int // the latest term in which it led and committed
	election    *sim.Timer
	ticker      *sim.Timer

	inHand  readyInHand // the library hands out one Ready at a time
	syncing bool        // inHand waits for the disk
}

func boot(env *sim.Env) sim.Node {
	c := env.Config
	n := &node{
		env: env, storage: openStorage(env), machine: newMachine(env),
		reads: reads.Get(c), heartbeat: heartbeat.Get(c), electionTimeout: electionTimeout.Get(c),
	}
	var err error
	n.raw, err = raft.NewRawNode(libraryConfig(env, n.storage.memory))
	must(err)
	n.startTimers()
	n.work()
	return n
}

func (n *node) Receive(_ sim.NodeID, msg sim.Message) {
	switch m := msg.(type) {
	case *sim.Request:
		n.serve(m)
	case *message:
		n.step(m)
	}
	n.work()
}

func (n *node) step(m *message) {
	// The library's errors here only say that it dropped the message, as the network might have.
	if err := n.raw.Step(m.forLibrary()); err != nil {
		n.env.Logf("dropped %s: %v", m.Kind(), err)
	}
	n.observe()
	if n.defersElection(m) {
		n.resetElectionTimer()
	}
}

// Inspect implements [sim.Inspector].
func (n *node) Inspect() sim.State {
	status := n.raw.BasicStatus()
	commit := status.GetCommit()
	return sim.State{
		Fields: []sim.Field{
			{Name: "term", Value: status.GetTerm()},
			{Name: "vote", Value: sim.NodeID(status.GetVote())},
			{Name: "leader", Value: sim.NodeID(status.Lead)},
			{Name: "commit", Value: commit},
			{Name: "applied", Value: n.machine.applied},
			{Name: "store", Value: n.machine.store.String()},
		},
		Log: n.storage.window(commit, n.machine.applied),
	}
}

// must turns an error that only a bug can cause into a violation.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
