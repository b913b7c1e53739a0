package raft

import (
	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
)

// window is how many appends to one follower may be unanswered. Entries that find it full are sent
// together when it opens, so batches grow with the load.
const window = 2

// progress is what the leader knows of one node's log. Always match < next.
type progress struct {
	match int // it holds the leader's log up to here, on its disk
	next  int // the first entry to send

	// While probing, next is a guess, and one message at a time tests it. Otherwise the leader
	// pipelines: it advances next as it sends, without waiting for answers.
	probing  bool
	inFlight queue[int] // the last index of each pipelined append that is unanswered

	round       int // the latest round of heartbeats that it has answered
	sentInRound int // the round that was the latest when entries were last sent to it
}

// freshProgress assumes nothing. If this node has led before, other leaders may have rewritten
// the followers' logs since.
func (n *node) freshProgress() []progress {
	fresh := make([]progress, len(n.env.Config.Nodes)+1)
	if n.has(matchSurvivesReelection) {
		for id, old := range n.oldProgress {
			fresh[id].match = old.match
		}
		fresh[n.id], n.oldProgress = progress{}, fresh
	}
	return fresh
}

// extend adds an entry to the log. The leader may send it while its own sync is under way, because
// its own copy counts only once that sync has ended.
func (l *leader) extend(request *sim.Request, config *configuration) *entry {
	e := &entry{l.log.lastIndex() + 1, l.term, request, config}
	l.saveEntry(e)
	l.answer(l.id, appendReply{l.term, e.Index})
	return e
}

func (l *leader) replicate() {
	for _, peer := range l.peers {
		l.pipeline(peer)
	}
}

// pipeline sends a follower what it has not been sent, as far as the window allows.
func (l *leader) pipeline(to sim.NodeID) {
	p := &l.progress[to]
	for !p.probing && p.next <= l.log.lastIndex() && len(p.inFlight) < window {
		p.next = l.sendEntries(to, p.next) + 1
		p.inFlight.push(p.next - 1)
	}
}

// probe tests whether a follower's log matches up to just before next.
func (l *leader) probe(to sim.NodeID, next int) {
	p := &l.progress[to]
	p.probing, p.next = true, next
	p.inFlight = p.inFlight[:0]
	l.sendEntries(to, next)
}

// sendEntries sends one batch, and returns its last index. The commit index rides along.
func (l *leader) sendEntries(to sim.NodeID, from int) int {
	l.progress[to].sentInRound = l.round
	if from <= l.log.base {
		l.env.Send(to, installSnapshot{l.term, l.snapshot})
		return l.snapshot.Index
	}
	prev, entries := l.log.at(from-1), l.log.from(from, l.batch)
	if m := l.lastSent; m.PrevIndex != prev.Index || len(m.Entries) != len(entries) || m.Commit != l.commit {
		l.lastSent = &appendEntries{l.term, prev.Index, prev.Term, entries, l.commit}
	}
	l.env.Send(to, l.lastSent)
	return prev.Index + len(entries)
}

func (l *leader) onAppendReply(from sim.NodeID, m appendReply) {
	p := &l.progress[from]
	if m.Match <= p.match {
		return // late, or a duplicate
	}
	p.match, p.next, p.probing = m.Match, max(p.next, m.Match+1), false
	for len(p.inFlight) > 0 && p.inFlight[0] <= p.match {
		p.inFlight.pop()
	}
	if m.Match > l.commit {
		l.advanceCommit()
	}
	if from != l.id && l.config.isMember(from) {
		l.pipeline(from)
	}
}

func (l *leader) onAppendRejected(from sim.NodeID, m appendRejected) {
	p := &l.progress[from]
	if m.PrevIndex < p.match || p.probing && m.PrevIndex != p.next-1 {
		return // about a message that later ones have made moot
	}
	p.match = min(p.match, m.TryIndex-1) // it may have lost its disk
	l.probe(from, m.TryIndex)
}

// resendIfLost notices that a follower has answered a heartbeat, but not the entries sent before it.
func (l *leader) resendIfLost(to sim.NodeID, round int) {
	switch p := &l.progress[to]; {
	case p.match == l.log.lastIndex() || round <= p.sentInRound:
	case p.probing:
		l.probe(to, p.next)
	default:
		l.probe(to, p.match+1)
	}
}

func (l *leader) advanceCommit() {
	index := l.config.Voters.reached(l.commit, func(id sim.NodeID) int { return l.progress[id].match })
	if index <= l.commit || !l.mayCommit(index) {
		return
	}
	first := !l.hasCommitted()
	spec.Committed.Report(l.env, spec.Progress{Term: l.term, Index: index})
	l.commitUpTo(index)
	if first && l.hasCommitted() {
		spec.FirstCommit.Report(l.env, spec.Progress{Term: l.term, Index: index})
		l.retryEarlyReads()
	}
}

// mayCommit reports whether counting copies is enough to commit index. An entry of an earlier
// term can still be overwritten while a majority holds it (figure 8).
func (l *leader) mayCommit(index int) bool {
	return l.log.at(index).Term == l.term || l.has(commitOldTermByCount)
}

// hasCommitted reports whether an entry of this term is committed.
func (l *leader) hasCommitted() bool { return l.log.at(l.commit).Term == l.term }
