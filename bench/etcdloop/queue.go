//go:build unix

package main

import pb "go.etcd.io/raft/v3/raftpb"

type kind uint8

const (
	tick    kind = iota // a node's clock
	peer                // node to node
	request             // client to leader
	reply               // leader to client
)

type event struct {
	kind kind
	to   uint64
	msg  *pb.Message
	data []byte
}

type key struct {
	at, seq uint64
	slot    int
}

func (a key) before(b key) bool { return a.at < b.at || a.at == b.at && a.seq < b.seq }

// queue is a 4-ary min-heap ordered by (time, insertion order) over a slab of events.
type queue struct {
	heap []key
	slab []event
	free []int
	seq  uint64
}

func (q *queue) push(at uint64, e event) {
	q.seq++
	k := key{at: at, seq: q.seq, slot: len(q.slab)}
	if n := len(q.free); n > 0 {
		k.slot, q.free = q.free[n-1], q.free[:n-1]
		q.slab[k.slot] = e
	} else {
		q.slab = append(q.slab, e)
	}
	i := len(q.heap)
	q.heap = append(q.heap, k)
	for i > 0 && k.before(q.heap[(i-1)/4]) {
		q.heap[i] = q.heap[(i-1)/4]
		i = (i - 1) / 4
	}
	q.heap[i] = k
}

func (q *queue) pop() (uint64, event) {
	h := q.heap
	n := len(h) - 1
	top, last := h[0], h[n]
	i := 0
	for first := 1; first < n; first = 4*i + 1 {
		least := first
		for c := first + 1; c < min(first+4, n); c++ {
			if h[c].before(h[least]) {
				least = c
			}
		}
		if last.before(h[least]) {
			break
		}
		h[i] = h[least]
		i = least
	}
	h[i] = last
	q.heap = h[:n]
	q.free = append(q.free, top.slot)
	return top.at, q.slab[top.slot]
}
