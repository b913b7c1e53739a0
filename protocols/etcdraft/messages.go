package etcdraft

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/simrun/simrun/sim"
)

var messageKinds = []sim.MessageKind{
	{Name: "MsgPreVote", Summary: "asks whether the sender could win the next term"},
	{Name: "MsgPreVoteResp", Summary: "says whether it could"},
	{Name: "MsgVote", Summary: "asks for a vote"},
	{Name: "MsgVoteResp", Summary: "grants or rejects a vote"},
	{Name: "MsgProp", Summary: "forwards a client's request to the leader"},
	{Name: "MsgApp", Summary: "carries the leader's entries and commit index"},
	{Name: "MsgAppResp", Summary: "acknowledges entries, or rejects them with a hint"},
	{Name: "MsgHeartbeat", Summary: "asserts leadership, and confirms it for reads", Routine: true},
	{Name: "MsgHeartbeatResp", Summary: "answers a heartbeat", Routine: true},
	{Name: "MsgReadIndex", Summary: "asks the leader for a read's index"},
	{Name: "MsgReadIndexResp", Summary: "gives the index that a follower must apply before it reads"},
}

// message is the library's message with a kind and a description. It travels by reference.
type message pb.Message

func (m *message) proto() *pb.Message { return (*pb.Message)(m) }

// forLibrary returns the message to step. The library readdresses a request in place when it
// forwards it, while the network may still hold a duplicate, so those kinds are copied.
func (m *message) forLibrary() *pb.Message {
	if kind := m.proto().GetType(); kind != pb.MsgProp && kind != pb.MsgReadIndex {
		return m.proto()
	}
	return &pb.Message{Type: m.Type, From: m.From, To: m.To, Term: m.Term, Entries: slices.Clone(m.Entries)}
}

func (m *message) Kind() string { return pb.MessageType_name[int32(m.proto().GetType())] }

// String shows the fields that the message's kind uses. The library's own varies between builds.
func (m *message) String() string {
	p := m.proto()
	term := fmt.Sprintf("term=%d", p.GetTerm())
	switch p.GetType() {
	case pb.MsgPreVote, pb.MsgVote:
		return fmt.Sprintf("%s last=%s", term, position(p.GetIndex(), p.GetLogTerm()))
	case pb.MsgPreVoteResp, pb.MsgVoteResp:
		return fmt.Sprintf("%s granted=%t", term, !p.GetReject())
	case pb.MsgProp, pb.MsgReadIndex:
		return describeData(p.GetEntries()[0].GetData())
	case pb.MsgReadIndexResp:
		return fmt.Sprintf("%s index=%d for %s", term, p.GetIndex(), describeData(p.GetEntries()[0].GetData()))
	case pb.MsgApp:
		return fmt.Sprintf("%s prev=%s commit=%d entries=%s",
			term, position(p.GetIndex(), p.GetLogTerm()), p.GetCommit(), describeEntries(p.GetEntries()))
	case pb.MsgAppResp:
		if p.GetReject() {
			return fmt.Sprintf("%s rejected=%d hint=%s", term, p.GetIndex(), position(p.GetRejectHint(), p.GetLogTerm()))
		}
		return fmt.Sprintf("%s index=%d", term, p.GetIndex())
	case pb.MsgHeartbeat:
		return fmt.Sprintf("%s commit=%d%s", term, p.GetCommit(), describeReads(p.GetContext()))
	case pb.MsgHeartbeatResp:
		return term + describeReads(p.GetContext())
	default:
		return term
	}
}

// position writes index 7 of term 2 as 7/t2.
func position(index, term uint64) string { return fmt.Sprintf("%d/t%d", index, term) }

// describeReads shows a heartbeat's context: how many reads the leader has taken in its term.
func describeReads(context []byte) string {
	if len(context) == 0 {
		return ""
	}
	return fmt.Sprintf(" reads=%d", binary.LittleEndian.Uint64(context))
}

const mostDescribed = 3

func describeEntries(entries []*pb.Entry) string {
	var parts []string
	for _, entry := range entries[:min(len(entries), mostDescribed)] {
		parts = append(parts, position(entry.GetIndex(), entry.GetTerm())+" "+describeData(entry.GetData()))
	}
	if more := len(entries) - mostDescribed; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func describeData(data []byte) string {
	if len(data) == 0 {
		return "no-op"
	}
	request := decode(data)
	return request.String()
}
