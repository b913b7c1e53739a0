package etcdraft

import (
	"encoding/binary"
	"fmt"

	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/net"
	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// The library carries bytes. A request is its client, its number, the tag of its operation, the
// key, and then the operation's values, each behind a tag of its own.
const (
	tagGet = iota
	tagPut
	tagCAS
	tagNil
	tagInt
	tagString
)

func encode(request *sim.Request) []byte {
	w := make(writer, 0, usualEntrySize).id(request.ID)
	switch op := request.Op.(type) {
	case kv.Get:
		return w.int(tagGet).string(op.Key)
	case kv.Put:
		return w.int(tagPut).string(op.Key).value(op.Value)
	case kv.CAS:
		return w.int(tagCAS).string(op.Key).value(op.From).value(op.To)
	}
	panic(fmt.Sprintf("cannot encode the operation %T", request.Op))
}

func decode(data []byte) sim.Request {
	r := reader{data}
	request := sim.Request{ID: r.id()}
	switch tag, key := r.int(), r.string(); tag {
	case tagGet:
		request.Op = kv.Get{Key: key}
	case tagPut:
		request.Op = kv.Put{Key: key, Value: r.value()}
	case tagCAS:
		request.Op = kv.CAS{Key: key, From: r.value(), To: r.value()}
	}
	return request
}

// identify returns an entry as the monitors know it.
func identify(entry *pb.Entry) spec.Entry {
	identity := spec.Entry{Index: int(entry.GetIndex()), Term: int(entry.GetTerm())}
	if holdsRequest(entry) {
		identity.Request = (&reader{entry.GetData()}).id()
	}
	return identity
}

func identifySnapshot(snapshot *pb.Snapshot) spec.Snapshot {
	return spec.Snapshot{Index: int(snapshot.GetMetadata().GetIndex()), Term: int(snapshot.GetMetadata().GetTerm())}
}

func holdsRequest(entry *pb.Entry) bool { return len(entry.GetData()) > 0 && !isChange(entry) }

func decodeChange(data []byte) *pb.ConfChangeV2 {
	change := &pb.ConfChangeV2{}
	must(proto.Unmarshal(data, change))
	return change
}

// encodeState writes a snapshot's data: the keys, the sessions and the removed nodes, each list
// behind its length.
func encodeState(store *kv.Store, removed []uint64) []byte {
	contents := store.Contents()
	w := writer{}.int(len(contents.Values))
	for _, put := range contents.Values {
		w = w.string(put.Key).value(put.Value)
	}
	w = w.int(len(contents.Sessions))
	for _, session := range contents.Sessions {
		w = w.id(session.Request).int(int(session.Result.Outcome)).value(session.Result.Value)
	}
	w = w.int(len(removed))
	for _, id := range removed {
		w = w.int(int(id))
	}
	return w
}

func decodeState(data []byte) (store *kv.Store, removed []uint64) {
	r := reader{data}
	var contents kv.Contents
	for range r.int() {
		contents.Values = append(contents.Values, kv.Put{Key: r.string(), Value: r.value()})
	}
	for range r.int() {
		contents.Sessions = append(contents.Sessions,
			kv.Session{Request: r.id(), Result: history.Result{Outcome: history.Outcome(r.int()), Value: r.value()}})
	}
	for range r.int() {
		removed = append(removed, uint64(r.int()))
	}
	return contents.Store(), removed
}

type writer []byte

func (w writer) int(n int) writer       { return binary.AppendVarint(w, int64(n)) }
func (w writer) string(s string) writer { return append(w.int(len(s)), s...) }

func (w writer) id(id sim.RequestID) writer { return w.int(id.Client.Number()).int(id.Seq) }

func (w writer) value(value kv.Value) writer {
	switch v := value.(type) {
	case nil:
		return w.int(tagNil)
	case int:
		return w.int(tagInt).int(v)
	case string:
		return w.int(tagString).string(v)
	}
	panic(fmt.Sprintf("cannot encode the value %T", value))
}

type reader struct{ rest []byte }

func (r *reader) id() sim.RequestID { return sim.RequestID{Client: net.Client(r.int()), Seq: r.int()} }

func (r *reader) int() int {
	n, size := binary.Varint(r.rest)
	r.rest = r.rest[size:]
	return int(n)
}

func (r *reader) string() string {
	length := r.int()
	s := string(r.rest[:length])
	r.rest = r.rest[length:]
	return s
}

func (r *reader) value() kv.Value {
	switch r.int() {
	case tagInt:
		return r.int()
	case tagString:
		return r.string()
	}
	return nil
}
