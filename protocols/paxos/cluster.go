package paxos

import (
	"errors"
	"slices"
	"time"

	"github.com/simrun/simrun/disk"
	"github.com/simrun/simrun/protocols/paxos/spec"
	"github.com/simrun/simrun/sim"
)

var groups = []sim.Group{
	{Name: spec.NodeGroup, Summary: "proposes, accepts and learns", Default: 3, Serves: true},
	{Name: spec.ProposerGroup, Summary: "proposes for clients, and has no vote", Serves: true},
	{Name: spec.AcceptorGroup, Summary: "votes, and proposes nothing"},
	{Name: spec.LearnerGroup, Summary: "only learns what was chosen"},
}

// clusters have whole nodes or separate acceptors. Both at once are sound, but among so many voters
// a fault seldom decides anything.
var clusters = []sim.Nodes{
	{Total: 3}, {Total: 3}, {Total: 4}, {Total: 5},
	{ByGroup: map[string]int{spec.NodeGroup: 3, spec.LearnerGroup: 1}},
	{ByGroup: map[string]int{spec.NodeGroup: 3, spec.ProposerGroup: 2}},
	{ByGroup: map[string]int{spec.ProposerGroup: 2, spec.AcceptorGroup: 3}},
	{ByGroup: map[string]int{spec.ProposerGroup: 3, spec.AcceptorGroup: 3, spec.LearnerGroup: 1}},
	{ByGroup: map[string]int{spec.ProposerGroup: 2, spec.AcceptorGroup: 4}},
	{ByGroup: map[string]int{spec.ProposerGroup: 3, spec.AcceptorGroup: 5}},
}

func validateCluster(c *sim.Config) error {
	if len(spec.Acceptors(c)) == 0 {
		return errors.New("no node accepts; add acceptors, as in nodes: {proposer: 2, acceptor: 3}")
	}
	return nil
}

// survives reports whether a proposer and a majority of the acceptors are left.
func survives(c *sim.Config, down []sim.NodeID) bool {
	live := func(ids []sim.NodeID) int {
		return len(slices.DeleteFunc(slices.Clone(ids), func(id sim.NodeID) bool { return slices.Contains(down, id) }))
	}
	acceptors := spec.Acceptors(c)
	return live(c.Servers) > 0 && 2*live(acceptors) > len(acceptors)
}

// cluster is what the roles of one node share: its world, and who the others are.
type cluster struct {
	env       *sim.Env
	acceptors []sim.NodeID
	timeout   time.Duration
	nacks     bool
}

func newCluster(env *sim.Env) *cluster {
	c := env.Config
	return &cluster{env: env, acceptors: spec.Acceptors(c), timeout: timeoutOption.Get(c), nacks: rejectOption.Get(c) == "nack"}
}

func (c *cluster) accepts() bool  { return slices.Contains(c.acceptors, c.env.ID()) }
func (c *cluster) proposes() bool { return slices.Contains(c.env.Config.Servers, c.env.ID()) }

// has reports whether a bug is switched on.
func (c *cluster) has(bug *sim.Bug) bool { return bug.On(c.env.Config) }

// sendToAcceptors treats the node's own acceptor like any other: the message crosses the network.
func (c *cluster) sendToAcceptors(msg sim.Message) {
	for _, id := range c.acceptors {
		c.env.Send(id, msg)
	}
}

// refuse turns down a ballot. Safety needs no answer: a nack only saves the proposer a timeout.
func (c *cluster) refuse(proposer sim.NodeID, refused, promised ballot) {
	if c.nacks {
		c.env.Send(proposer, nack{refused, promised})
	}
}

// stageOf says, for the viewer, whether a write is safe yet.
func (c *cluster) stageOf(write disk.Mark) sim.Stage {
	if write > c.env.Disk().Synced() {
		return sim.Unsynced
	}
	return sim.Stored
}
