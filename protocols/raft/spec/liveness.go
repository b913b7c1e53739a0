package spec

import (
	"fmt"
	"slices"
	"time"

	"github.com/simrun/simrun/sim"
)

// watchCatchUp sees a follower that is stuck, which clients do not while a majority works.
func watchCatchUp(w *sim.Watch) {
	applied := sim.Shared(w, followMachines).applied
	configurations, commits := sim.Shared(w, followConfigurations), sim.Shared(w, followCommits)
	w.OnSettled(func() error {
		most, members := slices.Max(applied), configurations.in(commits.log)
		for _, node := range w.Config.Nodes {
			if w.Up(node) && members.includes(node) && applied[node] < most {
				return fmt.Errorf("%v had applied %d of %d entries", node, applied[node], most)
			}
		}
		return nil
	})
}

const leaderlessSeconds = "leaderless_seconds"

func watchLeaderless(w *sim.Watch) {
	var leaders []sim.NodeID
	var counted time.Duration
	count := func() {
		if len(leaders) == 0 {
			w.AddTime(leaderlessSeconds, w.Now()-counted)
		}
		counted = w.Now()
	}
	remove := func(node sim.NodeID) {
		count()
		leaders = slices.DeleteFunc(leaders, func(id sim.NodeID) bool { return id == node })
	}
	Elected.Watch(w, func(node sim.NodeID, _ Election) {
		count()
		leaders = append(leaders, node)
	})
	SteppedDown.Watch(w, func(node sim.NodeID, _ Election) { remove(node) })
	w.OnCrash(remove)
	w.OnEnd(count)
}
