// Package nodeset counts voters without counting one twice, and without allocating.
package nodeset

import (
	"math/bits"

	"github.com/simrun/simrun/sim"
)

// Set is a set of nodes. The zero value is empty.
type Set [sim.MaxNodes/64 + 1]uint64

// Add puts a node in the set.
func (s *Set) Add(id sim.NodeID) { s[id/64] |= 1 << (id % 64) }

// Has reports whether a node is in the set.
func (s *Set) Has(id sim.NodeID) bool { return s[id/64]&(1<<(id%64)) != 0 }

// Len returns how many nodes are in the set.
func (s *Set) Len() int {
	count := 0
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// List returns the nodes in order.
func (s *Set) List() []sim.NodeID {
	var ids []sim.NodeID
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			ids = append(ids, sim.NodeID(64*i+bits.TrailingZeros64(word)))
		}
	}
	return ids
}
