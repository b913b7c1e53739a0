package etcdraft

import (
	"slices"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/simrun/simrun/sim"
)

// backlog is what is committed and waits for apply-delay.
type backlog struct {
	delay     time.Duration
	timer     *sim.Timer
	entries   []*pb.Entry
	responses []*pb.Message // under AsyncStorageWrites, what tells the library that they are applied
}

// commit takes a Ready's committed entries. Advance may run ahead of applying, but not ahead of a
// change of membership, which the library would then believe to be in force.
func (n *node) commit(entries []*pb.Entry) {
	switch {
	case len(entries) == 0:
	case n.backlog.delay == 0:
		n.apply(entries)
	default:
		n.postpone(entries)
		if slices.ContainsFunc(entries, isChange) {
			n.applyBacklog()
		}
	}
}

func (n *node) postpone(entries []*pb.Entry) {
	b := &n.backlog
	b.entries = append(b.entries, entries...)
	if b.delay > 0 && !b.timer.Running() {
		b.timer.Reset(b.delay)
	}
}

func (n *node) backlogDue() {
	n.applyBacklog()
	n.compactIfDue()
	n.work()
}

func (n *node) applyBacklog() {
	b := &n.backlog
	b.timer.Stop()
	n.apply(b.entries)
	n.respond(b.responses)
	b.entries, b.responses = b.entries[:0], b.responses[:0]
}

func (n *node) apply(entries []*pb.Entry) {
	for _, entry := range entries {
		n.machine.apply(entry)
		if isChange(entry) {
			n.applyChange(entry)
		}
	}
	n.machine.answerReads()
}
