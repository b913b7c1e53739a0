package raft

import (
	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
)

// The disk holds three kinds of record. A ballot replaces the one before it. An *entry replaces all
// entries from its index on, so truncating needs no record of its own. A *snapshot comes first.
type ballot struct {
	Term int
	Vote sim.NodeID
}

// saveBallot is the only way in which the term and the vote change.
func (n *node) saveBallot(term int, vote sim.NodeID) {
	n.term, n.vote = term, vote
	n.env.Disk().Append(ballot{term, vote})
	spec.Saved.Report(n.env, spec.Vote{Term: term, For: vote})
}

// saveEntry is the only way in which the log grows, or is overwritten.
func (n *node) saveEntry(e *entry) {
	n.log.put(e)
	n.configs.put(e)
	n.env.Disk().Append(e)
	n.writtenAt[e.Index%sim.LogWindow] = n.env.Disk().Written()
	spec.Appended.Report(n.env, e.id())
	n.followConfiguration()
}

// rewriteDisk frees the space of the entries that the snapshot covers. The ballot lay among them,
// and is no part of a snapshot, so it has to be written again.
func (n *node) rewriteDisk() {
	records := []any{n.snapshot}
	if !n.has(compactionDropsVote) {
		records = append(records, ballot{n.term, n.vote})
	}
	for index := n.log.base + 1; index <= n.log.lastIndex(); index++ {
		records = append(records, n.log.at(index))
	}
	n.env.Disk().Rewrite(records...)
	n.env.Disk().Sync(nil)
}

// restore reads the disk at boot. The commit index is not there: the next leader will tell it,
// and the store is then rebuilt by applying the log again, on top of any snapshot.
func (n *node) restore() {
	records := n.env.Disk().Records()
	if len(records) == 0 {
		return
	}
	for _, record := range records {
		switch r := record.(type) {
		case ballot:
			n.term, n.vote = r.Term, r.Vote
		case *entry:
			n.log.put(r)
			n.configs.put(r)
		case *snapshot:
			n.startLogFrom(r)
		}
	}
	found := spec.Recovery{Term: n.term, Vote: n.vote}
	if n.snapshot != nil {
		found.Snapshot = n.snapshot.id()
	}
	for index := n.log.base + 1; index <= n.log.lastIndex(); index++ {
		found.Log = append(found.Log, n.log.at(index).id())
	}
	spec.Recovered.Report(n.env, found)
	if n.snapshot != nil {
		n.restoreStore()
	}
	n.followConfiguration()
}

// envelope is an answer that waits for the disk.
type envelope struct {
	to     sim.NodeID
	answer message
}

// answer sends a message once all that the node has written is synced: others will rely on it, so
// it must still be true after a crash. The node goes on working meanwhile. A candidate's own vote
// and a leader's own copy of an entry wait here too, as answers to itself.
func (n *node) answer(to sim.NodeID, m message) {
	disk := n.env.Disk()
	if disk.Synced() == disk.Written() {
		n.release(to, m)
		return
	}
	n.outbox.push(envelope{to, m})
	disk.Sync(n.synced)
}

// answerBeforeSync is what only bugs do.
func (n *node) answerBeforeSync(to sim.NodeID, m message) {
	n.env.Disk().Sync(nil)
	n.release(to, m)
}

// releaseOldest ends one sync. Syncs end in the order in which they began.
func (n *node) releaseOldest() {
	e := n.outbox.pop()
	n.release(e.to, e.answer)
}

// release lets an answer go, and tells the monitors what it promises.
func (n *node) release(to sim.NodeID, answer message) {
	switch m := answer.(type) {
	case appendReply:
		spec.Acknowledged.Report(n.env, spec.Progress{Term: m.Term, Index: m.Match})
	case voteReply:
		if m.Granted {
			spec.Voted.Report(n.env, spec.Vote{Term: m.Term, For: to})
		}
	}
	if to == n.id {
		n.Receive(to, answer)
	} else {
		n.env.Send(to, answer)
	}
}
