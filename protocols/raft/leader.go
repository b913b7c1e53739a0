package raft

import (
	"fmt"
	"strings"
	"time"

	"github.com/simrun/simrun/clock"
	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
)

// leader orders the writes of one term.
type leader struct {
	*node
	progress []progress     // by node id, its own too
	lastSent *appendEntries // followers that are in step share one message

	// Heartbeats go out in numbered rounds. When a majority answers one, no later leader can have
	// been elected before it was sent. Check-quorum, ReadIndex and leases all rest on that.
	round      int                  // the latest sent
	confirmed  int                  // the latest that a majority has answered
	sentAt     queue[time.Duration] // of the rounds after confirmed
	leaseUntil time.Duration

	earlyReads   []pendingRead      // wait for the first commit of the term
	pendingReads queue[pendingRead] // wait for their round

	beat, quorumCheck *sim.Timer
}

func (n *node) becomeLeader() {
	l := &leader{node: n, progress: n.freshProgress(), lastSent: &appendEntries{}}
	l.beat = n.env.Timer(heartbeatTimer, l.onBeat)
	l.quorumCheck = n.env.Timer(quorumTimer, l.stepDown)
	n.election.Stop()
	n.become(spec.Leader, l)
	spec.Elected.Report(n.env, spec.Election{Term: n.term})
	l.resetQuorumCheck()
	l.onBeat()
	// Entries of earlier terms can be committed only along with one of this term, so add one now.
	noOp := l.extend(nil, nil)
	for _, peer := range n.peers {
		l.probe(peer, noOp.Index)
	}
	l.pursueChanges()
}

// resign ends the node's leadership, if it has any, and with it the lease. Writes under way may
// still be committed by the next leader, but reads can no longer be confirmed.
func (n *node) resign() {
	l, leads := n.role.(*leader)
	if !leads {
		return
	}
	l.beat.Stop()
	l.quorumCheck.Stop()
	spec.SteppedDown.Report(n.env, spec.Election{Term: n.term})
	for _, r := range append(l.earlyReads, l.pendingReads...) {
		n.env.Refuse(r.request, 0)
	}
}

func (l *leader) receive(from sim.NodeID, msg message) {
	switch m := msg.(type) {
	case appendReply:
		l.onAppendReply(from, m)
		l.leaveIfRemoved()
		l.pursueChanges()
	case appendRejected:
		l.onAppendRejected(from, m)
	case heartbeatReply:
		l.resendIfLost(from, m.Round)
		l.countRound(from, m.Round)
	case readIndex:
		l.findReadIndex(from, m.Request)
	}
}

func (l *leader) onBeat() {
	for _, peer := range l.peers {
		spec.Matched.Report(l.env, spec.Match{Term: l.term, Follower: peer, Index: l.progress[peer].match})
	}
	l.startRound()
}

func (l *leader) startRound() {
	l.round++
	spec.Affirmed.Report(l.env, spec.Election{Term: l.term})
	l.sentAt.push(l.leaseClock())
	l.beat.Reset(l.heartbeat)
	for _, peer := range l.peers {
		l.env.Send(peer, heartbeat{l.term, l.round, min(l.commit, l.progress[peer].match)})
	}
	l.countRound(l.id, l.round)
}

func (l *leader) countRound(from sim.NodeID, round int) {
	if round <= l.confirmed {
		return
	}
	l.progress[from].round = max(l.progress[from].round, round)
	reached := l.config.Voters.reached(l.confirmed, func(id sim.NodeID) int { return l.progress[id].round })
	if reached <= l.confirmed {
		return
	}
	for ; l.confirmed < reached; l.confirmed++ {
		l.extendLease(l.sentAt.pop())
	}
	l.resetQuorumCheck()
	l.releaseConfirmedReads()
}

func (l *leader) resetQuorumCheck() {
	if l.checkQuorum {
		l.quorumCheck.Reset(l.electionTimeout.Max)
	}
}

// stepDown needs no later term. It keeps clients from waiting on a leader that can commit nothing.
func (l *leader) stepDown() {
	l.resign()
	l.becomeFollower()
}

func (l *leader) fields() []sim.Field {
	var next, match []string
	for _, peer := range l.peers {
		next = append(next, fmt.Sprintf("%v:%d", peer, l.progress[peer].next))
		match = append(match, fmt.Sprintf("%v:%d", peer, l.progress[peer].match))
	}
	fields := []sim.Field{{Name: "next", Value: strings.Join(next, " ")}, {Name: "match", Value: strings.Join(match, " ")}}
	if l.reads == readsByLease {
		fields = append(fields, sim.Field{Name: "lease", Value: clock.Stamp(max(l.leaseUntil-l.leaseClock(), 0))})
	}
	return fields
}
