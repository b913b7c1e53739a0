package raft

import (
	"time"

	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// node is what a server keeps whatever its role.
type node struct {
	settings
	env    *sim.Env
	id     sim.NodeID
	voters quorum
	role   role

	// These survive a crash (storage.go).
	term int
	vote sim.NodeID // in this term, or 0
	log  log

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
	n := &node{settings: settingsOf(env.Config), env: env, id: env.ID(), voters: env.Config.Nodes, log: newLog()}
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
	case message:
		if n.checkTerm(from, m) {
			n.dispatch(from, m)
		}
	}
}

// checkTerm reports whether a message belongs to the current term. Terms are Raft's logical clock
// (5.1): a later one makes any node a follower, and a call from an earlier one is turned away.
func (n *node) checkTerm(from sim.NodeID, m message) bool {
	switch term := m.term(); {
	case term > n.term:
		n.resign()
		n.saveBallot(term, 0)
		n.becomeFollower()
	case term < n.term:
		switch m.(type) {
		case preVote, requestVote, *appendEntries, heartbeat:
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
	f := &follower{node: n}
	n.become(spec.Follower, f)
	if !n.election.Running() {
		n.resetElectionTimer()
	}
	return f
}

// Inspect implements [sim.Inspector].
func (n *node) Inspect() sim.State {
	state := sim.State{Fields: append([]sim.Field{
		{Name: "term", Value: n.term}, {Name: "vote", Value: n.vote},
		{Name: "commit", Value: n.commit}, {Name: "applied", Value: n.applied},
		{Name: "store", Value: n.store.String()},
	}, n.role.fields()...)}
	unsynced := n.firstUnsynced()
	for _, e := range n.log.from(max(n.log.base(), n.log.last().Index-sim.LogWindow)+1, sim.LogWindow) {
		slot := sim.Slot{Index: e.Index, Epoch: e.Term, Value: e.command(), Stage: sim.Unsynced}
		switch {
		case e.Index <= n.applied:
			slot.Stage = sim.Applied
		case e.Index <= n.commit:
			slot.Stage = sim.Committed
		case e.Index < unsynced:
			slot.Stage = sim.Stored
		}
		state.Log = append(state.Log, slot)
	}
	return state
}
