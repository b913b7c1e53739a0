// Package raft is the Raft consensus algorithm (Ongaro and Ousterhout, 2014) under a key-value
// store, written to be read beside the paper:
//
//	node.go         what every node holds, and the rules for all roles (figure 2)
//	messages.go     the calls and their answers
//	election.go     candidates, votes and pre-votes (5.2, 5.4.1)
//	follower.go     accepting entries (5.3)
//	leader.go       taking office, heartbeats and giving it up
//	replication.go  sending entries, and committing them (5.3, 5.4.2)
//	clients.go      writes, applying and retries (8)
//	reads.go        ReadIndex and leases (8)
//	log.go, quorum.go, storage.go
//
// Left out are membership changes (6) and log compaction (7). The safety properties are checked
// from outside, by package [spec].
package raft

import (
	"slices"
	"time"

	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// Protocol is Raft, for the simulator.
var Protocol = &sim.Protocol{
	Name:     "raft",
	Summary:  "Raft: an elected leader replicates a log, and a majority commits it",
	Boot:     boot,
	Workload: kv.Workload,
	Roles:    spec.Roles,
	Options:  options,
	Bugs:     bugs,
	Messages: messageKinds,
	Timers: []sim.TimerKind{
		{Name: electionTimer, Summary: "no leader has been heard, so stand for election", FireEarly: true},
		{Name: heartbeatTimer, Summary: "the leader starts a round of heartbeats", Routine: true, FireEarly: true},
		{Name: quorumTimer, Summary: "no majority has answered the leader, so it steps down", FireEarly: true},
		{Name: applyTimer, Summary: "committed entries have waited for apply-delay", Routine: true, FireEarly: true},
	},
	Facts:    slices.Concat(spec.Facts, []sim.AnyFact{leaseRead}),
	Monitors: spec.Monitors,
	Stats:    spec.Stats,
	Timeout:  func(c *sim.Config) time.Duration { return electionTimeoutOption.Get(c).Min },
	Survives: func(c *sim.Config, down []sim.NodeID) bool { return len(c.Nodes)-len(down) >= quorum(c.Nodes).size() },
}

const (
	electionTimer  = "election"
	heartbeatTimer = "heartbeat"
	quorumTimer    = "check-quorum"
	applyTimer     = "apply"
)

var leaseRead = sim.NewRoutineFact[spec.ReadIndex]("LeaseRead", "a leader trusts its lease for a read, and asks nobody")
