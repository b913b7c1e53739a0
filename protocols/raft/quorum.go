package raft

import (
	"slices"

	"github.com/simrun/simrun/sim"
)

// quorum is the nodes whose word counts. Any two majorities of them share a node, and all of
// Raft's safety rests on that.
type quorum []sim.NodeID

func (q quorum) includes(id sim.NodeID) bool { return slices.Contains(q, id) }

// size returns how many make a majority.
func (q quorum) size() int { return len(q)/2 + 1 }

// reached returns the highest number that a majority has got to, given how far each node has.
func (q quorum) reached(by func(sim.NodeID) int) int {
	sorted := make([]int, 0, 8)
	for i, id := range q {
		// An insertion sort: this runs for most acknowledgements, on a handful of numbers.
		for sorted = append(sorted, by(id)); i > 0 && sorted[i-1] > sorted[i]; i-- {
			sorted[i-1], sorted[i] = sorted[i], sorted[i-1]
		}
	}
	return sorted[len(q)-q.size()]
}
