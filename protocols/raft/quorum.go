package raft

import (
	"slices"

	"github.com/simrun/simrun/sim"
)

// quorum is the nodes whose word counts. Any two majorities of them share a node, and all of
// Raft's safety rests on that.
type quorum []sim.NodeID

// size returns how many make a majority.
func (q quorum) size() int { return len(q)/2 + 1 }

// reached returns the highest number that a majority has got to, given how far each node has.
func (q quorum) reached(by func(sim.NodeID) int) int {
	numbers := make([]int, 0, 8)
	for _, id := range q {
		numbers = append(numbers, by(id))
	}
	slices.Sort(numbers)
	return numbers[len(q)-q.size()]
}
