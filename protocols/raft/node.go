package raft

import (
	"time"

	"github.com/simrun/simrun/disk"
	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// node is what a server keeps whatever its role.
type node struct {
	settings
	env  *sim.Env
	id   sim.NodeID
	role role

	// These survive a crash (storage.go).
	term     int
	vote     sim.NodeID // in this term, or 0
	log      log
	snapshot *snapshot // of all before the log, or nil

	// These follow from the log (configuration.go).
	configs configurations
	config  *configuration // the latest of them
	peers   []sim.NodeID   // its other members

	// applied <= commit <= the last index of the log, and neither ever falls.
	commit  int
	applied int
	store   kv.Store

	loyalUntil time.Duration // the node takes a leader to be alive until then
	election   *sim.Timer    // runs unless the node leads
	applying   *sim.Timer

	outbox    queue[envelope] // one for each sync under way
	synced    func()          // releaseOldest, bound once
	proposals queue[*entry]   // made here and not yet applied, by rising index
	readers   []reader
	changes   []change // of members, which wait for a leader or for their turn

	writtenAt   [sim.LogWindow]disk.Mark // of the newest entries, only for Inspect
	oldProgress []progress               // only for a bug
}

// role is a *follower, a *preCandidate, a *candidate or a *leader. Each transition makes a new
// one, so that nothing is carried into the next role or term by accident.
type role interface {
	// receive handles a message of the current term. Answers that were meant for an earlier role
	// still arrive, and are dropped.
	receive(from sim.NodeID, m message)
	fields() []sim.Field
}

func boot(env *sim.Env) sim.Node {
	n := &node{settings: settingsOf(env.Config), env: env, id: env.ID(), log: newLog()}
	n.config, n.peers = &configuration{Voters: env.Config.Nodes}, env.Peers()
	n.configs = configurations{n.config}
	n.election = env.Timer(electionTimer, n.onElectionTimeout)
	n.applying = env.Timer(applyTimer, n.applyCommitted)
	n.synced = n.releaseOldest
	n.restore()
	if n.reads == readsByLease && n.term > 0 {
		n.stayLoyal() // it may have backed a lease just before it crashed
	}
	n.becomeFollower()
	return n
}

// Receive implements [sim.Node].
func (n *node) Receive(from sim.NodeID, msg sim.Message) {
	switch m := msg.(type) {
	case *sim.Request:
		n.onRequest(m)
	case forward:
		n.onForward(m)
	case change:
		n.onChange(m)
	case message:
		if !n.isDisruptive(from, m) && n.checkTerm(from, m) {
			n.dispatch(from, m)
		}
	}
}

// checkTerm reports whether a message belongs to the current term. Terms are Raft's logical clock
// (5.1): a later one makes any node a follower, and a call from an earlier one is turned away.
// That holds for pre-votes too, or the best log could be stuck behind a term that it never hears of.
func (n *node) checkTerm(from sim.NodeID, m message) bool {
	if _, asks := m.(preVote); asks && n.has(prevoteDeadlock) {
		return m.term() >= n.term
	}
	switch term := m.term(); {
	case term > n.term:
		n.resign()
		n.saveBallot(term, 0)
		n.becomeFollower()
	case term < n.term:
		switch m.(type) {
		case preVote, requestVote, *appendEntries, installSnapshot, heartbeat:
			n.answer(from, outdated{n.term})
		}
		return false
	}
	return true
}

func (n *node) dispatch(from sim.NodeID, msg message) {
	switch m := msg.(type) {
	case preVote:
		n.onPreVote(from, m)
	case requestVote:
		n.onRequestVote(from, m)
	case *appendEntries:
		n.follow(from).onAppendEntries(m)
	case installSnapshot:
		n.follow(from).onInstallSnapshot(m)
	case heartbeat:
		n.follow(from).onHeartbeat(m)
	default:
		n.role.receive(from, msg)
	}
}

func (n *node) become(name string, r role) {
	n.role = r
	n.env.SetRole(name, n.term)
}

// becomeFollower keeps the vote, which belongs to the term and not to the role. It leaves a running
// election timer alone, or a candidate that cannot win could hold back those that can.
func (n *node) becomeFollower() *follower {
	if n.vote != 0 && n.has(sameTermClearsVote) {
		n.saveBallot(n.term, 0)
	}
	f := &follower{node: n}
	n.become(spec.Follower, f)
	if !n.election.Running() {
		n.resetElectionTimer()
	}
	return f
}
