package raft

import "github.com/simrun/simrun/sim"

// Each bug is one guard inside the rule that it breaks: search for its name.
var (
	voteCountedTwice = &sim.Bug{
		Name: "vote-counted-twice", Source: "ktoso/akka-raft issue 45",
		Summary: "a candidate counts grants, not voters; needs four nodes or more",
	}
	followerAcksBeforeSync = &sim.Bug{
		Name: "follower-acks-before-sync", Source: "tikv/raft-rs PR 372",
		Summary: "entries are acknowledged before they are on disk",
	}
	retryAppliedTwice = &sim.Bug{
		Name: "retry-applied-twice", Source: "Students' Guide to Raft",
		Summary: "finished requests are not remembered",
	}

	bugs = []*sim.Bug{voteCountedTwice, followerAcksBeforeSync, retryAppliedTwice}
)

// has reports whether a bug is switched on in this run.
func (n *node) has(bug *sim.Bug) bool { return bug.On(n.env.Config) }
