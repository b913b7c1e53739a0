package spec

import (
	"time"

	"github.com/simrun/simrun/sim"
)

const blockedSeconds = "blocked_seconds"

// Stats lists the figures that the monitors gather.
var Stats = []sim.Stat{{
	Name:    blockedSeconds,
	Summary: "time from a yes to its outcome, summed over the participants and transactions that were in doubt",
}}

// blockedTime counts only waits that came to be in doubt, so that a calm run has none, and only
// while the participant is up. Blocking is a cost, never a violation.
func blockedTime(w *sim.Watch) {
	type wait struct {
		since   time.Duration
		inDoubt bool
	}
	waits := perNode[wait](w)
	end := func(node sim.NodeID, tx TxID) {
		if wait := waits[node][tx]; wait.inDoubt {
			w.AddTime(blockedSeconds, w.Now()-wait.since)
		}
		delete(waits[node], tx)
	}
	endAll := func(node sim.NodeID) {
		for tx := range waits[node] { // a sum is the same in any order
			end(node, tx)
		}
	}
	VotedYes.Watch(w, func(node sim.NodeID, a About) { waits[node][a.Tx] = wait{since: w.Now()} })
	InDoubt.Watch(w, func(node sim.NodeID, a About) {
		since := w.Now()
		if wait, voted := waits[node][a.Tx]; voted {
			since = wait.since
		}
		waits[node][a.Tx] = wait{since, true}
	})
	Committed.Watch(w, func(node sim.NodeID, a About) { end(node, a.Tx) })
	RolledBack.Watch(w, func(node sim.NodeID, a About) { end(node, a.Tx) })
	w.OnCrash(endAll)
	w.OnEnd(func() {
		for _, node := range w.Config.Nodes {
			endAll(node)
		}
	})
}
