package etcdraft

import (
	"go.etcd.io/raft/v3"

	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// serve takes a client's request at any node. The library forwards it to the leader, and the node
// that was asked answers from its own state machine.
func (n *node) serve(request *sim.Request) {
	switch {
	case n.stopped():
		n.env.Refuse(request, 0)
	case !kv.IsRead(request.Op) || n.reads == readByLog:
		n.propose(request)
	case n.reads == readLocally && n.leads():
		n.machine.read(request) // unsafe: it may have been replaced without knowing
	default:
		n.askReadIndex(request)
	}
}

func (n *node) propose(request *sim.Request) {
	if result, done := n.machine.store.Remembered(request.ID); done {
		n.env.Reply(request, result)
		return
	}
	if err := n.raw.Propose(encode(request)); err != nil {
		n.env.Refuse(request, n.standing.leader)
		return
	}
	n.machine.replyWhenApplied(request.ID)
}

// askReadIndex serves both kinds of ReadOnlyOption. The request itself is the context, so an answer
// can be taken for no other read, however late it comes.
func (n *node) askReadIndex(request *sim.Request) {
	if n.standing.leader == 0 {
		n.env.Refuse(request, 0) // the library would drop it in silence
		return
	}
	if n.reads == readByIndex {
		spec.ReadAsked.Report(n.env, spec.Read{Request: request.ID})
	}
	n.reportOwnAffirmation()
	n.raw.ReadIndex(encode(request))
}

// reportOwnAffirmation reports that a leader counts itself among those who confirm a read.
func (n *node) reportOwnAffirmation() {
	if n.leads() {
		spec.Affirmed.Report(n.env, spec.Election{Term: n.standing.term})
	}
}

func (n *node) confirmRead(state raft.ReadState) {
	request := decode(state.RequestCtx)
	if n.reads == readByIndex {
		spec.ReadConfirmed.Report(n.env, spec.ReadIndex{Request: request.ID, Index: int(state.Index)})
	}
	n.machine.readAt(state.Index, &request)
}
