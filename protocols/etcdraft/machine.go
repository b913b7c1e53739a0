package etcdraft

import (
	"slices"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// machine applies committed entries, and answers the clients that wait for them. It lives in
// memory: after a restart the library hands over the committed log from the beginning.
type machine struct {
	env     *sim.Env
	store   kv.Store
	applied uint64

	delay   time.Duration
	timer   *sim.Timer
	backlog []*pb.Entry // committed, and waiting for the timer

	awaited map[sim.NodeID]int // the latest request that each client has had this node propose
	reads   []waitingRead
}

type waitingRead struct {
	index   uint64
	request *sim.Request
}

func newMachine(env *sim.Env) *machine {
	m := &machine{env: env, delay: applyDelay.Get(env.Config), awaited: map[sim.NodeID]int{}}
	m.timer = env.Timer(applyTimer, func() {
		m.apply(m.backlog)
		m.backlog = m.backlog[:0]
	})
	return m
}

func (m *machine) commit(entries []*pb.Entry) {
	switch {
	case len(entries) == 0:
	case m.delay == 0:
		m.apply(entries)
	default:
		m.backlog = append(m.backlog, entries...)
		if !m.timer.Running() {
			m.timer.Reset(m.delay)
		}
	}
}

func (m *machine) apply(entries []*pb.Entry) {
	for _, entry := range entries {
		m.applied = entry.GetIndex()
		spec.Applied.Report(m.env, identify(entry))
		if data := entry.GetData(); len(data) > 0 {
			m.execute(decode(data))
		}
	}
	m.reads = slices.DeleteFunc(m.reads, func(r waitingRead) bool {
		due := r.index <= m.applied
		if due {
			m.read(r.request)
		}
		return due
	})
}

// execute relies on the store's sessions: a retry, or a duplicated MsgProp, is in the log twice.
func (m *machine) execute(request sim.Request) {
	result := m.store.Apply(&request)
	if m.awaited[request.ID.Client] == request.ID.Seq {
		delete(m.awaited, request.ID.Client)
		m.env.Reply(&request, result)
	}
}

func (m *machine) replyWhenApplied(id sim.RequestID) {
	m.awaited[id.Client] = max(m.awaited[id.Client], id.Seq)
}

// readAt answers a read once index has been applied.
func (m *machine) readAt(index uint64, request *sim.Request) {
	if index > m.applied {
		m.reads = append(m.reads, waitingRead{index, request})
		return
	}
	m.read(request)
}

func (m *machine) read(request *sim.Request) { m.env.Reply(request, m.store.Execute(request.Op)) }
