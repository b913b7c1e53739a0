package raft

import (
	"fmt"

	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/workload/kv"
)

// snapshot stands in for the log up to an applied entry (7). Like an entry, it never changes.
type snapshot struct {
	Index, Term int            // of the last entry that it covers
	Config      *configuration // as of that entry
	Store       *kv.Store      // with the sessions, or a retry would be applied again
}

func (s *snapshot) id() spec.Snapshot { return spec.Snapshot{Index: s.Index, Term: s.Term} }

func (s *snapshot) String() string {
	return fmt.Sprintf("up to %d (term %d) %v", s.Index, s.Term, s.Store)
}

// compactIfDue replaces the applied entries with a snapshot. Each node decides that for itself.
func (n *node) compactIfDue() {
	if n.snapshotEvery == 0 || n.applied-n.log.base < n.snapshotEvery {
		return
	}
	n.configs = n.configs.since(n.applied)
	n.snapshot = &snapshot{n.applied, n.log.at(n.applied).Term, n.configs[0], n.store.Clone()}
	n.log.startAfter(n.snapshot.Index, n.snapshot.Term)
	n.rewriteDisk()
	spec.Compacted.Report(n.env, n.snapshot.id())
}

// onInstallSnapshot keeps a log that has the snapshot's last entry: the message may be late, and
// what follows that entry may have been acknowledged already.
func (f *follower) onInstallSnapshot(m installSnapshot) {
	s := m.Snapshot
	if !f.log.holds(s.Index, s.Term) {
		f.abandonProposals(0)
		f.startLogFrom(s)
		f.rewriteDisk()
		spec.Installed.Report(f.env, s.id())
		f.restoreStore()
		f.followConfiguration()
		f.answerReaders()
	}
	f.acknowledge(s.Index)
	f.commitUpTo(s.Index)
}

// startLogFrom is for a snapshot that the log does not lead up to.
func (n *node) startLogFrom(s *snapshot) {
	n.snapshot, n.configs = s, configurations{s.Config}
	n.log.startAfter(s.Index, s.Term)
}

func (n *node) restoreStore() {
	n.store = *n.snapshot.Store.Clone()
	n.commit, n.applied = n.snapshot.Index, n.snapshot.Index
	spec.Restored.Report(n.env, n.snapshot.id())
}
