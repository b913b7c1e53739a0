package spec

import "github.com/simrun/simrun/sim"

// machines follows every node's state machine.
type machines struct {
	agreed  list[Entry] // what was first applied at each index
	applied []int       // by node
}

// watchStateMachines must start before the other users of machines, so that failures bear its name.
func watchStateMachines(w *sim.Watch) { sim.Shared(w, followMachines) }

func followMachines(w *sim.Watch) *machines {
	m := &machines{applied: perNode[int](w)}
	agreed, applied := &m.agreed, m.applied
	w.OnCrash(func(node sim.NodeID) { applied[node] = 0 })
	Applied.Watch(w, func(node sim.NodeID, e Entry) {
		switch {
		case e.Index != applied[node]+1:
			w.Failf("%v applied %v when index %d was next", node, e, applied[node]+1)
			return
		case e.Index > agreed.length:
			agreed.add(e)
		case e != agreed.at(e.Index-1):
			w.Failf("%v applied %v, but %v had been applied before", node, e, agreed.at(e.Index-1))
		}
		applied[node] = e.Index
	})
	m.followSnapshots(w)
	return m
}

func watchReads(w *sim.Watch) {
	// arrival is a client's latest read. Of several copies the first counts, since the index that
	// was fetched for it may serve the others.
	type arrival struct{ seq, applied int }
	var arrivals []arrival // by client number
	m := sim.Shared(w, followMachines)
	latest := func(id sim.RequestID) *arrival {
		for id.Client.Number() >= len(arrivals) {
			arrivals = append(arrivals, arrival{})
		}
		return &arrivals[id.Client.Number()]
	}
	ReadAsked.Watch(w, func(_ sim.NodeID, r Read) {
		if a := latest(r.Request); r.Request.Seq > a.seq {
			*a = arrival{r.Request.Seq, m.agreed.length}
		}
	})
	ReadConfirmed.Watch(w, func(node sim.NodeID, r ReadIndex) {
		if a := latest(r.Request); r.Request.Seq == a.seq && r.Index < a.applied {
			w.Failf("%v took %d as the read index of %v, but index %d had been applied before that read arrived",
				node, r.Index, r.Request, a.applied)
		}
	})
}
