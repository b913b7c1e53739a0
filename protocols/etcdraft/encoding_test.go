package etcdraft

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/simrun/simrun/net"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

func TestARequestSurvivesEncoding(t *testing.T) {
	values := []kv.Value{nil, 0, -1, math.MaxInt, math.MinInt, "", "7", "zażółć\x00"}
	ops := []any{kv.Get{Key: "x"}, kv.Get{Key: string(make([]byte, 300))}}
	for _, value := range values {
		ops = append(ops, kv.Put{Key: "y", Value: value})
		for _, other := range values {
			ops = append(ops, kv.CAS{Key: "z", From: value, To: other})
		}
	}
	for i, op := range ops {
		request := sim.Request{ID: sim.RequestID{Client: net.Client(i + 1), Seq: 1000*i + 1}, Op: op}
		data := encode(&request)
		assert.Equal(t, request, decode(data))
		assert.Equal(t, request.ID, identify(&pb.Entry{Data: data}).Request)
	}
}

func TestAStateMachineSurvivesEncoding(t *testing.T) {
	store := &kv.Store{}
	for i, op := range []any{kv.Put{Key: "x", Value: 1}, kv.Put{Key: "y", Value: "two"}, kv.Get{Key: "y"}, kv.CAS{Key: "x", From: 5, To: 6}} {
		store.Apply(&sim.Request{ID: sim.RequestID{Client: net.Client(2*i + 1), Seq: i + 1}, Op: op})
	}
	decoded, removed := decodeState(encodeState(store, []uint64{4, 2}))
	assert.Equal(t, store, decoded)
	assert.Equal(t, []uint64{4, 2}, removed)
}
