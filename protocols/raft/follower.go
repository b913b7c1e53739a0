package raft

import (
	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
)

// follower copies the leader's log, and starts nothing itself.
type follower struct {
	*node
	leader sim.NodeID // 0 until it is heard from
}

// follow is called on hearing from the leader of the current term. A candidate has lost to it.
func (n *node) follow(leader sim.NodeID) *follower {
	f, ok := n.role.(*follower)
	if !ok {
		n.resign()
		f = n.becomeFollower()
	}
	f.leader = leader
	n.stayLoyal()
	n.resetElectionTimer()
	return f
}

func (f *follower) receive(_ sim.NodeID, msg message) {
	if m, ok := msg.(readIndexReply); ok {
		f.readAt(m.Index, m.Request)
	}
}

func (f *follower) onHeartbeat(m heartbeat) {
	f.commitUpTo(min(m.Commit, f.log.lastIndex()))
	spec.Affirmed.Report(f.env, spec.Election{Term: f.term})
	f.answer(f.leader, heartbeatReply{f.term, m.Round})
	f.pursueChanges()
}

// onAppendEntries takes entries only if the one before them matches. By induction the whole log
// up to there is then the leader's (5.3).
func (f *follower) onAppendEntries(m *appendEntries) {
	if !f.log.holds(m.PrevIndex, m.PrevTerm) {
		f.reject(m.PrevIndex)
		return
	}
	f.merge(m.Entries)
	match := m.PrevIndex + len(m.Entries)
	f.acknowledge(match)
	f.learnCommit(m.Commit, match)
}

// reject tells the leader how to skip a whole term of conflicting entries in one step. What is
// committed cannot conflict.
func (f *follower) reject(prevIndex int) {
	m := appendRejected{Term: f.term, PrevIndex: prevIndex, TryIndex: f.log.lastIndex() + 1}
	if prevIndex < m.TryIndex {
		m.TryIndex = max(f.log.startOf(f.log.at(prevIndex).Term), f.commit+1)
	}
	f.answer(f.leader, m)
}

// merge drops entries only from a real conflict on. A late message may repeat a part of the log,
// and what follows that part may have been acknowledged already.
func (f *follower) merge(entries []*entry) {
	for _, e := range entries {
		if e.Index <= f.commit || f.log.holds(e.Index, e.Term) && !f.has(truncateOnEveryAppend) {
			continue
		}
		if e.Index <= f.log.lastIndex() {
			spec.Truncated.Report(f.env, spec.Truncation{From: e.Index})
			f.abandonProposals(e.Index)
		}
		f.saveEntry(e)
	}
}

// acknowledge waits for the disk. The leader will count this copy toward a commit, and a commit
// must outlast a crash of every node.
func (f *follower) acknowledge(match int) {
	reply := appendReply{f.term, match}
	if f.has(followerAcksBeforeSync) {
		f.answerBeforeSync(f.leader, reply)
		return
	}
	f.answer(f.leader, reply)
}

// learnCommit goes no further than this message has shown the logs to match. Entries beyond that
// may be left over from a deposed leader.
func (f *follower) learnCommit(commit, match int) {
	if f.has(commitPastVerifiedPrefix) {
		match = f.log.lastIndex()
	}
	f.commitUpTo(min(commit, match))
}

func (f *follower) fields() []sim.Field { return []sim.Field{{Name: "leader", Value: f.leader}} }
