package etcdraft

import (
	"slices"

	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/simrun/simrun/net"
	"github.com/simrun/simrun/sim"
)

const (
	addLearner = "add-learner"
	promote    = "promote"
	demote     = "demote"
	remove     = "remove"
	replace    = "replace"
	enterJoint = "enter-joint"
	leaveJoint = "leave-joint"
)

var actions = []sim.ActionKind{
	{Name: addLearner, TakesNode: true, Aim: sim.Leader, Draw: drawSpares,
		Summary: "add a spare node as a learner, which gets the log but has no vote"},
	{Name: promote, TakesNode: true, Aim: sim.Leader, Draw: drawMovable,
		Summary: "make a learner a voter"},
	{Name: demote, TakesNode: true, Aim: sim.Leader, Draw: drawMovable,
		Summary: "make a voter a learner"},
	{Name: remove, TakesNode: true, Aim: sim.Leader, Draw: drawMovable,
		Summary: "take a node out of the cluster for good"},
	{Name: replace, TakesNode: true, Aim: sim.Leader, Draw: drawMovable,
		Summary: "remove a node and promote all other learners at once, by joint consensus"},
	{Name: enterJoint, TakesNode: true, Aim: sim.Leader, Draw: drawMovable,
		Summary: "demote a node and promote all other learners at once, and stay joint until leave-joint"},
	{Name: leaveJoint, Aim: sim.Leader, Draw: drawLeaving,
		Summary: "end the joint membership that enter-joint began"},
}

// Act implements [sim.Actor]. Any member takes an action, and the library forwards it.
func (n *node) Act(action, arg string) {
	node, _ := net.ParseID(arg)
	id, m := uint64(node), n.machine.members
	switch {
	case !membership.Get(n.env.Config):
		n.env.Logf("ignored %s: the option membership is off", action)
	case n.stopped():
		n.env.Logf("ignored %s: this node has been removed", action)
	case action == addLearner && m.has(id): // the library would demote it
		n.env.Logf("ignored %s: %v is a member already", action, node)
	case (action == demote || action == enterJoint) && !slices.Contains(m.Voters, id): // it would add it
		n.env.Logf("ignored %s: %v is not a voter", action, node)
	default:
		if err := n.raw.ProposeConfChange(m.changeFor(action, id)); err != nil {
			n.env.Logf("dropped %s: %v", action, err)
		}
		n.work()
	}
}

func (m members) changeFor(action string, id uint64) *pb.ConfChangeV2 {
	change := &pb.ConfChangeV2{}
	add := func(kind pb.ConfChangeType, id uint64) {
		change.Changes = append(change.Changes, &pb.ConfChangeSingle{Type: &kind, NodeId: &id})
	}
	switch action {
	case addLearner, demote, enterJoint:
		add(pb.ConfChangeAddLearnerNode, id)
	case promote:
		add(pb.ConfChangeAddNode, id)
	case remove, replace:
		add(pb.ConfChangeRemoveNode, id)
	}
	switch action {
	case replace:
		change.Transition = pb.ConfChangeTransitionJointImplicit.Enum()
	case enterJoint:
		change.Transition = pb.ConfChangeTransitionJointExplicit.Enum()
	default:
		return change
	}
	for _, learner := range m.Learners {
		if learner != id {
			add(pb.ConfChangeAddNode, learner)
		}
	}
	return change
}

// anchors is how many voters the drawn actions leave alone. The library documents that removing
// one of two voters can stall the cluster for good, and a lone voter can serve a stale read.
const anchors = 2

func drawSpares(c *sim.Config) []string {
	spare := drawn(c, c.Group(spares))
	return slices.Concat(spare, spare, spare) // the other actions have little to do without learners
}

func drawMovable(c *sim.Config) []string {
	return drawn(c, c.Nodes[min(anchors, len(c.Group(founders))):])
}

func drawLeaving(c *sim.Config) []string {
	return slices.Repeat([]string{""}, len(drawMovable(c))) // as often as enter-joint
}

func drawn(c *sim.Config, nodes []sim.NodeID) []string {
	if !membership.Get(c) {
		return nil
	}
	args := make([]string, len(nodes))
	for i, id := range nodes {
		args[i] = id.String()
	}
	return args
}
