//go:build unix

// Command etcdloop runs workload W ("steady KV") on etcd's raft.RawNode inside a
// minimal seeded event loop and prints one JSON line. It is a yardstick for what
// a Go team would hand-roll.
//
// W: 5 nodes, 5 closed-loop clients, one 16-byte log entry per write, each link
// (client links too) with uniform 1-5 ms latency, 50 ms heartbeat, 150-300 ms
// election timeout, no faults. Messages are passed by pointer, never marshalled,
// and logs are never compacted. "messages" counts deliveries, including client
// requests and replies, but not ticks.
//
// etcd draws election timeouts from crypto/rand. To keep runs reproducible, node
// 1 campaigns at time zero; with no faults, no election timer ever fires.
package main

import (
	"encoding/binary"
	"encoding/json"
	"flag"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"syscall"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

const (
	numNodes   = 5 // addresses 1..5
	numClients = 5 // addresses 6..10
	numAddrs   = 1 + numNodes + numClients
	numKeys    = 8
	leaderID   = 1

	minLatency     = 1000 // microseconds
	maxLatency     = 5000
	tickInterval   = 10_000
	heartbeatTicks = 5
	electionTicks  = 15 // etcd randomizes within [15, 30)
)

type node struct {
	id      uint64
	raw     *raft.RawNode
	storage *raft.MemoryStorage
	kv      [numKeys]uint64
}

type sim struct {
	queue   queue
	now     uint64
	rng     *rand.Rand
	fifo    bool
	arrival [numAddrs][numAddrs]uint64 // latest arrival on each link, for -fifo
	nodes   [1 + numNodes]*node
	started bool

	issued, writes, messages, hash uint64
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func newSim(seed uint64, fifo bool) *sim {
	s := &sim{rng: rand.New(rand.NewPCG(seed, 0)), fifo: fifo}
	logger := &raft.DefaultLogger{Logger: log.New(io.Discard, "", 0)}
	for id := uint64(1); id <= numNodes; id++ {
		storage := raft.NewMemoryStorage()
		must(storage.ApplySnapshot(&pb.Snapshot{Metadata: &pb.SnapshotMetadata{
			Index: new(uint64(1)), Term: new(uint64(1)),
			ConfState: &pb.ConfState{Voters: []uint64{1, 2, 3, 4, 5}},
		}}))
		raw, err := raft.NewRawNode(&raft.Config{
			ID:              id,
			ElectionTick:    electionTicks,
			HeartbeatTick:   heartbeatTicks,
			Storage:         storage,
			MaxSizePerMsg:   1 << 20,
			MaxInflightMsgs: 256,
			Logger:          logger,
		})
		must(err)
		s.nodes[id] = &node{id: id, raw: raw, storage: storage}
		s.queue.push(s.rng.Uint64N(tickInterval), event{kind: tick, to: id})
	}
	must(s.nodes[leaderID].raw.Campaign())
	s.drain(s.nodes[leaderID])
	return s
}

func (s *sim) send(from uint64, e event) {
	at := s.now + minLatency + s.rng.Uint64N(maxLatency-minLatency+1)
	if s.fifo {
		at = max(at, s.arrival[from][e.to])
		s.arrival[from][e.to] = at
	}
	s.queue.push(at, e)
}

func (s *sim) issue(client uint64) {
	s.issued++
	data := make([]byte, 16)
	binary.LittleEndian.PutUint64(data, client)
	binary.LittleEndian.PutUint64(data[8:], s.issued)
	s.send(client, event{kind: request, to: leaderID, data: data})
}

// drain persists, sends and applies everything the node has ready.
func (s *sim) drain(n *node) {
	for n.raw.HasReady() {
		rd := n.raw.Ready()
		if !raft.IsEmptyHardState(rd.HardState) {
			must(n.storage.SetHardState(rd.HardState))
		}
		must(n.storage.Append(rd.Entries))
		for _, m := range rd.Messages {
			s.send(n.id, event{kind: peer, to: m.GetTo(), msg: m})
		}
		for _, e := range rd.CommittedEntries {
			s.apply(n, e.Data)
		}
		n.raw.Advance(rd)
	}
}

func (s *sim) apply(n *node, data []byte) {
	if len(data) == 0 { // the new leader's empty entry: start the clients
		if !s.started {
			s.started = true
			for c := range uint64(numClients) {
				s.issue(1 + numNodes + c)
			}
		}
		return
	}
	client, value := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:])
	n.kv[value%numKeys] = value
	if n.id == leaderID {
		s.send(n.id, event{kind: reply, to: client})
	}
}

// run delivers events until clients have seen the given number of writes acknowledged.
func (s *sim) run(writes uint64) {
	for s.writes < writes {
		var e event
		s.now, e = s.queue.pop()
		h := (s.hash ^ s.now ^ uint64(e.kind)<<56 ^ e.to<<48) * 0x9e3779b97f4a7c15
		s.hash = h ^ h>>32
		switch e.kind {
		case tick:
			s.nodes[e.to].raw.Tick()
			s.queue.push(s.now+tickInterval, e)
		case peer:
			s.messages++
			must(s.nodes[e.to].raw.Step(e.msg))
		case request:
			s.messages++
			must(s.nodes[e.to].raw.Propose(e.data))
		case reply:
			s.messages++
			s.writes++
			s.issue(e.to)
			continue
		}
		s.drain(s.nodes[e.to])
	}
}

func cpuSeconds() float64 {
	var ru syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &ru))
	return float64(ru.Utime.Nano()+ru.Stime.Nano()) / 1e9
}

func main() {
	writes := flag.Uint64("writes", 20_000, "committed writes to run")
	seed := flag.Uint64("seed", 1, "random seed")
	fifo := flag.Bool("fifo", false, "never reorder messages on a link")
	flag.Parse()
	if *writes == 0 {
		log.Fatal("-writes must be positive")
	}
	runtime.GOMAXPROCS(1)

	start := cpuSeconds()
	s := newSim(*seed, *fifo)
	s.run(*writes)
	cpu := cpuSeconds() - start
	var mem runtime.MemStats
	runtime.ReadMemStats(&mem)

	simSeconds := float64(s.now) / 1e6
	must(json.NewEncoder(os.Stdout).Encode(struct {
		Writes      uint64  `json:"writes"`
		Messages    uint64  `json:"messages"`
		CPUSeconds  float64 `json:"cpu_seconds"`
		WriteRate   float64 `json:"writes_per_cpu_second"`
		MessageRate float64 `json:"messages_per_cpu_second"`
		SimSeconds  float64 `json:"sim_seconds"`
		SimRate     float64 `json:"sim_seconds_per_cpu_second"`
		Allocs      float64 `json:"allocs_per_write"`
		Hash        uint64  `json:"hash,string"`
	}{
		s.writes, s.messages, cpu, float64(s.writes) / cpu, float64(s.messages) / cpu,
		simSeconds, simSeconds / cpu, float64(mem.Mallocs) / float64(s.writes), s.hash,
	}))
}
