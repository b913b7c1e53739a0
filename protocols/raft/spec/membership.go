package spec

import (
	"fmt"
	"slices"

	"github.com/simrun/simrun/sim"
)

// Reconfigured is the fact of a Raft whose members change. The package comment says when to report it.
var Reconfigured = sim.NewFact[Configuration]("Reconfigured", "a node starts to go by another set of voters and learners")

// MembershipFacts is for [sim.Protocol.Facts], after [Facts].
var MembershipFacts = []sim.AnyFact{Reconfigured}

// MembershipMonitors is for [sim.Protocol.Monitors], after [Monitors].
var MembershipMonitors = []sim.Monitor{
	{Property: "quorum-overlap", Start: watchOverlap,
		Summary: "configurations that can be in force at the same time have no separate majorities"},
}

// Configuration is who belongs to the cluster. Do not change its lists after reporting it.
type Configuration struct {
	// Index is that of the entry which holds it, or of a snapshot which covers that entry. The
	// first configuration has 0, and need be reported only if some node is not a voter in it.
	Index    int
	Voters   []sim.NodeID
	Outgoing []sim.NodeID // the old voters, during joint consensus
	Learners []sim.NodeID
}

func (c Configuration) String() string {
	text := fmt.Sprintf("voters %v", c.Voters)
	if len(c.Outgoing) > 0 {
		text += fmt.Sprintf(" jointly with %v", c.Outgoing)
	}
	if len(c.Learners) > 0 {
		text += fmt.Sprintf(" and learners %v", c.Learners)
	}
	return fmt.Sprintf("%s from index %d", text, c.Index)
}

func (c *Configuration) includes(node sim.NodeID) bool {
	return slices.Contains(c.Voters, node) || slices.Contains(c.Outgoing, node) || slices.Contains(c.Learners, node)
}

// overlaps reports whether every quorum of c shares a node with every quorum of other.
func (c *Configuration) overlaps(other *Configuration) bool {
	return majoritiesMeet(c.Voters, other.Voters) || majoritiesMeet(c.Voters, other.Outgoing) ||
		majoritiesMeet(c.Outgoing, other.Voters) || majoritiesMeet(c.Outgoing, other.Outgoing)
}

// majoritiesMeet is true if the two sets have too few nodes between them for a majority each.
func majoritiesMeet(a, b []sim.NodeID) bool {
	nodes := len(a)
	for _, node := range b {
		if !slices.Contains(a, node) {
			nodes++
		}
	}
	return len(a) > 0 && len(b) > 0 && len(a)/2+1+len(b)/2+1 > nodes
}

// change is a configuration at its place in the tree of logs.
type change struct {
	Configuration
	log prefix
}

// configurations is all that have been reported, by rising index.
type configurations struct{ changes []*change }

func followConfigurations(w *sim.Watch) *configurations {
	c := &configurations{[]*change{{Configuration: Configuration{Voters: w.Config.Nodes}}}}
	logs := sim.Shared(w, followLogs)
	watchIfListed(w, Reconfigured, func(node sim.NodeID, config Configuration) {
		log := logs.of[node].upTo(config.Index)
		switch {
		case config.Index == 0:
			c.changes[0].Configuration = config
		case log.index == config.Index && c.in(log).log != log:
			place, _ := slices.BinarySearchFunc(c.changes, log.index, func(c *change, index int) int { return c.Index - index })
			c.changes = slices.Insert(c.changes, place, &change{config, log})
		}
	})
	return c
}

// in returns the latest configuration in a log.
func (c *configurations) in(log prefix) *change {
	i := len(c.changes) - 1
	for i > 0 && !log.holds(c.changes[i].log) {
		i--
	}
	return c.changes[i]
}

// watchOverlap compares a configuration with the committed one that it follows, and with all that
// could still be committed. Two that do not overlap could each elect a leader, or commit, alone.
func watchOverlap(w *sim.Watch) {
	logs, machines := sim.Shared(w, followLogs), sim.Shared(w, followMachines)
	all, commits := sim.Shared(w, followConfigurations), sim.Shared(w, followCommits)
	Reconfigured.Watch(w, func(node sim.NodeID, config Configuration) {
		log, committed := logs.of[node].upTo(config.Index), commits.log
		if log.index != config.Index {
			w.Failf("%v took up %v, but its log ends with %v", node, config, log)
			return
		}
		if applied := logs.of[node].upTo(machines.applied[node]); applied.index > committed.index {
			committed = applied
		}
		open := log.index > committed.index
		if config.Index == 0 || !log.holds(committed) && !committed.holds(log) {
			return // a deposed leader's change can never be committed
		}
		if before := all.in(committed.upTo(config.Index - 1)); !config.overlaps(&before.Configuration) {
			w.Failf("%v took up %v after the committed %v, and each has a majority without the other", node, config, before.Configuration)
		}
		for _, rival := range slices.Backward(all.changes) {
			if !open || rival.Index <= committed.index {
				break
			}
			if rival.log.holds(committed) && !config.overlaps(&rival.Configuration) {
				w.Failf("%v took up %v while %v could still be committed, and each has a majority without the other", node, config, rival.Configuration)
			}
		}
	})
}
