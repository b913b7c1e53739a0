package etcdraft

import (
	"fmt"
	"math"
	"strings"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/simrun/simrun/disk"
	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
)

// storage is a write-ahead log on the simulated disk, and the copy in memory that the library reads.
type storage struct {
	env    *sim.Env
	memory *raft.MemoryStorage
	state  *pb.HardState // the latest written, or nil
	last   uint64        // index in the log

	// The entries from unsyncedFrom on are safe once the disk has synced up to entriesMark.
	unsyncedFrom uint64
	entriesMark  disk.Mark
}

// record is what one Ready writes. It reaches the disk whole or not at all, so a commit index never
// survives a crash without its entries, nor entries without their term.
type record struct {
	State   *pb.HardState // nil if unchanged
	Entries []*pb.Entry   // they replace all from the first one's index on
}

func (*record) Kind() string { return "Ready" }

func (r *record) String() string {
	var parts []string
	if s := r.State; s != nil {
		parts = append(parts, fmt.Sprintf("term=%d vote=%v commit=%d", s.GetTerm(), sim.NodeID(s.GetVote()), s.GetCommit()))
	}
	if len(r.Entries) > 0 {
		parts = append(parts, "entries="+describeEntries(r.Entries))
	}
	return strings.Join(parts, " ")
}

// openStorage replays the disk on top of the cluster's first membership, which is a snapshot at
// index 0. Terms and indexes so count from 1, as in the paper.
func openStorage(env *sim.Env) *storage {
	s := &storage{env: env, memory: raft.NewMemoryStorage()}
	members := &pb.ConfState{}
	for _, id := range env.Config.Nodes {
		members.Voters = append(members.Voters, uint64(id))
	}
	must(s.memory.ApplySnapshot(&pb.Snapshot{Metadata: &pb.SnapshotMetadata{ConfState: members}}))

	records := env.Disk().Records()
	for _, r := range records {
		s.load(r.(*record))
	}
	if len(records) > 0 {
		s.reportRecovery()
	}
	return s
}

func (s *storage) load(r *record) {
	if r.State != nil {
		s.state = r.State
		must(s.memory.SetHardState(r.State))
	}
	if len(r.Entries) > 0 {
		s.last = r.Entries[len(r.Entries)-1].GetIndex()
		must(s.memory.Append(r.Entries))
	}
}

func (s *storage) reportRecovery() {
	found := spec.Recovery{Term: int(s.state.GetTerm()), Vote: sim.NodeID(s.state.GetVote())}
	for _, entry := range s.newest(s.last) {
		found.Log = append(found.Log, identify(entry))
	}
	spec.Recovered.Report(s.env, found)
}

// save writes, and does not sync.
func (s *storage) save(state *pb.HardState, entries []*pb.Entry) {
	if state == nil && len(entries) == 0 {
		return
	}
	oldState, oldLast := s.state, s.last
	r := &record{state, entries}
	s.env.Disk().Append(r)
	s.load(r)

	term := int(s.state.GetTerm())
	if s.state.GetTerm() != oldState.GetTerm() || s.state.GetVote() != oldState.GetVote() {
		spec.Saved.Report(s.env, spec.Vote{Term: term, For: sim.NodeID(s.state.GetVote())})
	}
	if len(entries) > 0 {
		first := entries[0].GetIndex()
		s.unsyncedFrom, s.entriesMark = first, s.env.Disk().Written()
		if first <= oldLast {
			spec.Truncated.Report(s.env, spec.Truncation{From: int(first)})
		}
	}
	for _, entry := range entries {
		spec.Appended.Report(s.env, identify(entry))
	}
	if s.state.GetCommit() > oldState.GetCommit() {
		spec.Committed.Report(s.env, spec.Progress{Term: term, Index: int(s.state.GetCommit())})
	}
}

func (s *storage) termOf(index uint64) int {
	term, err := s.memory.Term(index)
	must(err)
	return int(term)
}

// newest returns the end of the log: count entries, or all that there are.
func (s *storage) newest(count uint64) []*pb.Entry {
	if s.last == 0 {
		return nil
	}
	entries, err := s.memory.Entries(s.last-min(count, s.last)+1, s.last+1, math.MaxUint64)
	must(err)
	return entries
}

// window returns the end of the log for a viewer.
func (s *storage) window(commit, applied uint64) []sim.Slot {
	var slots []sim.Slot
	for _, entry := range s.newest(sim.LogWindow) {
		index, stage := entry.GetIndex(), sim.Stored
		switch {
		case index <= applied:
			stage = sim.Applied
		case index >= s.unsyncedFrom && s.env.Disk().Synced() < s.entriesMark:
			stage = sim.Unsynced
		case index <= commit:
			stage = sim.Committed
		}
		slots = append(slots, sim.Slot{Index: int(index), Epoch: int(entry.GetTerm()), Value: describeData(entry.GetData()), Stage: stage})
	}
	return slots
}
