package spec

import (
	"slices"

	"github.com/simrun/simrun/sim"
)

// The names of the node groups.
const (
	NodeGroup     = "node" // proposes, accepts and learns
	ProposerGroup = "proposer"
	AcceptorGroup = "acceptor"
	LearnerGroup  = "learner"
)

// Acceptors returns the nodes whose votes count: the groups "node" and "acceptor". A protocol that
// declares no groups has only the first.
func Acceptors(c *sim.Config) []sim.NodeID {
	return slices.Concat(c.Group(NodeGroup), c.Group(AcceptorGroup))
}
