//go:build unix

// Command floor estimates the least a seeded discrete-event loop can cost in Go.
//
// Five nodes bounce 64-byte messages to random peers with 1-5 ms of latency.
// Each event pays for a queue pop, a rolling hash, an interface call, one PCG
// draw, a by-value message copy and a queue push. There are no timers, faults,
// traces or allocations. It prints one JSON line.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"syscall"
)

const (
	numNodes   = 5
	minLatency = 1000 // microseconds
	maxLatency = 5000
)

type message struct {
	kind, term, index uint64
	_                 [5]uint64
}

type event struct {
	from, to uint32
	msg      message
}

type handler interface {
	// handle must not use m after it has called send.
	handle(s *sim, from uint32, m *message)
}

type sim struct {
	queue wheel
	slab  []event
	free  []uint32
	rng   rand.PCG
	hash  uint64
	nodes [numNodes]handler
}

// send draws a peer and a latency and returns the queued message to fill in.
func (s *sim) send(from uint32) *message {
	r := s.rng.Uint64()
	to := (from + 1 + uint32(r&3)) % numNodes
	latency := minLatency + (r>>32)*(maxLatency-minLatency+1)>>32
	var id uint32
	if n := len(s.free); n > 0 {
		id, s.free = s.free[n-1], s.free[:n-1]
	} else {
		id = uint32(len(s.slab))
		s.slab = append(s.slab, event{})
		s.queue.next = append(s.queue.next, 0)
	}
	s.queue.push(s.queue.now+latency, id)
	e := &s.slab[id]
	e.from, e.to = from, to
	return &e.msg
}

func (s *sim) run(events int) {
	for range events {
		id := s.queue.pop()
		e := &s.slab[id]
		h := (s.hash ^ s.queue.now ^ uint64(e.from)<<56 ^ uint64(e.to)<<48 ^ e.msg.index<<24) * 0x9e3779b97f4a7c15
		s.hash = h ^ h>>32
		s.nodes[e.to].handle(s, e.from, &e.msg)
		s.free = append(s.free, id)
	}
}

type node struct {
	id   uint32
	seen uint64
}

func (n *node) handle(s *sim, _ uint32, m *message) {
	n.seen++
	index := m.index + 1
	*s.send(n.id) = message{kind: 1, term: n.seen, index: index}
}

func cpuSeconds() float64 {
	var ru syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &ru); err != nil {
		log.Fatal(err)
	}
	return float64(ru.Utime.Nano()+ru.Stime.Nano()) / 1e9
}

func main() {
	events := flag.Int("events", 50_000_000, "events to deliver")
	pending := flag.Int("pending", 50, "messages in flight")
	seed := flag.Uint64("seed", 1, "random seed")
	flag.Parse()
	if *events < 1 || *pending < 1 {
		log.Fatal("-events and -pending must be positive")
	}
	runtime.GOMAXPROCS(1)

	s := new(sim)
	s.rng.Seed(*seed, 0)
	for i := range s.nodes {
		s.nodes[i] = &node{id: uint32(i)}
	}
	for i := range *pending {
		*s.send(uint32(i % numNodes)) = message{}
	}
	start := cpuSeconds()
	s.run(*events)
	cpu := cpuSeconds() - start

	err := json.NewEncoder(os.Stdout).Encode(struct {
		Events     int     `json:"events"`
		Pending    int     `json:"pending"`
		CPUSeconds float64 `json:"cpu_seconds"`
		Rate       float64 `json:"events_per_cpu_second"`
		NsPerEvent float64 `json:"ns_per_event"`
		Hash       uint64  `json:"hash,string"`
	}{*events, *pending, cpu, float64(*events) / cpu, cpu * 1e9 / float64(*events), s.hash})
	if err != nil {
		log.Fatal(err)
	}
}
