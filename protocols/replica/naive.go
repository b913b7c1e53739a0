package replica

import (
	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// naiveNode is the first thing that anyone tries, and it has two faults. Nothing makes up for a
// lost update, and two writes that cross are applied in a different order on each side.
type naiveNode struct {
	env   *sim.Env
	table table
}

func bootNaive(env *sim.Env) *naiveNode {
	n := &naiveNode{env: env}
	for _, record := range env.Disk().Records() {
		n.table.set(record.(*write))
	}
	return n
}

func (n *naiveNode) Receive(_ sim.NodeID, msg sim.Message) {
	switch m := msg.(type) {
	case *sim.Request:
		n.serve(m)
	case update:
		n.store(m.Write)
		applied.Report(n.env, m.Write.change())
	}
}

func (n *naiveNode) serve(request *sim.Request) {
	switch op := request.Op.(type) {
	case kv.Get:
		n.env.Reply(request, n.table.read(op.Key))
	case kv.Put:
		w := &write{Key: op.Key, Value: op.Value}
		n.store(w)
		accepted.Report(n.env, w.change())
		applied.Report(n.env, w.change())
		n.env.Reply(request, history.OK(nil))
		n.env.Broadcast(update{w})
	}
}

func (n *naiveNode) store(w *write) {
	n.table.set(w)
	n.env.Disk().Append(w)
	n.env.Disk().Flush()
}

func (n *naiveNode) Inspect() sim.State {
	return sim.State{Fields: []sim.Field{{Name: "store", Value: n.table.String()}}, Log: diskLog(n.env)}
}
