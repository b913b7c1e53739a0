package etcdraft

import (
	"encoding/binary"
	"fmt"

	pb "go.etcd.io/raft/v3/raftpb"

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
	w := make(writer, 0, usualEntrySize).int(request.ID.Client.Number()).int(request.ID.Seq)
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
	if r := (reader{entry.GetData()}); len(r.rest) > 0 {
		identity.Request = r.id()
	}
	return identity
}

type writer []byte

func (w writer) int(n int) writer       { return binary.AppendVarint(w, int64(n)) }
func (w writer) string(s string) writer { return append(w.int(len(s)), s...) }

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
