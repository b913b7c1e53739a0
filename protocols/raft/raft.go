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
//	reads.go        ReadIndex and session reads (8)
//	leases.go       reads that trust the clock
//	log.go, quorum.go, storage.go, inspect.go
//
// Two features are off by default, and a first reading can skip them:
//
//	snapshots.go                     log compaction (7)
//	membership.go, configuration.go  changing the members, one at a time (in place of 6)
//
// The safety properties are checked from outside, by package [spec].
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
	Actions:  actions,
	Messages: messageKinds,
	Timers: []sim.TimerKind{
		{Name: electionTimer, Summary: "no leader has been heard, so stand for election", FireEarly: true},
		{Name: heartbeatTimer, Summary: "the leader starts a round of heartbeats", Routine: true, FireEarly: true},
		{Name: quorumTimer, Summary: "no majority has answered the leader, so it steps down", FireEarly: true},
		{Name: applyTimer, Summary: "committed entries have waited for apply-delay", Routine: true, FireEarly: true},
	},
	Facts:    slices.Concat(spec.Facts, spec.SnapshotFacts, spec.MembershipFacts, []sim.AnyFact{spec.Affirmed, spec.Matched, leaseRead}),
	Monitors: slices.Concat(spec.Monitors, spec.MembershipMonitors, []sim.Monitor{leaseMonitor}),
	Stats:    spec.Stats,
	Timeout:  func(c *sim.Config) time.Duration { return electionTimeoutOption.Get(c).Min },
	Survives: survives,
	Validate: validateActions,
	Promise:  consistency,
}

// survives promises nothing if members change, since any node may end up as the only voter.
func survives(c *sim.Config, down []sim.NodeID) bool {
	if membershipOption.Get(c) {
		return len(down) == 0
	}
	return len(c.Nodes)-len(down) >= quorum(c.Nodes).size()
}

func consistency(c *sim.Config) string {
	if readsOption.Get(c) == readsBySession {
		return "sequential"
	}
	return sim.Linearizable
}

const (
	electionTimer  = "election"
	heartbeatTimer = "heartbeat"
	quorumTimer    = "check-quorum"
	applyTimer     = "apply"
)
