package raft

import "github.com/simrun/simrun/sim"

// Each bug is one guard inside the rule that it breaks: search for its name.
var (
	voteCountedTwice = &sim.Bug{
		Name: "vote-counted-twice", Source: "ktoso/akka-raft issue 45",
		Summary: "a candidate counts grants, not voters; needs four nodes or more",
	}
	sameTermClearsVote = &sim.Bug{
		Name: "same-term-clears-vote", Source: "etcd-io/raft commit 9d2a465",
		Summary: "becoming a follower forgets the vote although the term is the same",
	}
	voteNotDurable = &sim.Bug{
		Name: "vote-not-durable", Source: "sofastack/sofa-jraft PR 1243",
		Summary: "a vote is granted before it is on disk",
	}
	prevoteDeadlock = &sim.Bug{
		Name: "prevote-deadlock", Source: "etcd-io/raft commit 3c7359d",
		Summary: "pre-vote never passes on a higher term, so the node with the best log cannot win",
	}
	commitOldTermByCount = &sim.Bug{
		Name: "commit-old-term-by-count", Source: "canonical/raft PR 336",
		Summary: "an entry of an earlier term is committed because a majority holds it (figure 8)",
	}
	truncateOnEveryAppend = &sim.Bug{
		Name: "truncate-on-every-append", Source: "willemt/raft commit 77fb611",
		Summary: "a follower drops what follows the previous index although nothing conflicts",
	}
	commitPastVerifiedPrefix = &sim.Bug{
		Name: "commit-past-verified-prefix", Source: "atomix/copycat issue 265",
		Summary: "a follower caps the commit index at its log's end, not at what this message vouched for",
	}
	matchSurvivesReelection = &sim.Bug{
		Name: "match-survives-reelection", Source: "atomix/copycat issue 29",
		Summary: "a node that leads again keeps its old view of the followers",
	}
	followerAcksBeforeSync = &sim.Bug{
		Name: "follower-acks-before-sync", Source: "tikv/raft-rs PR 372",
		Summary: "entries are acknowledged before they are on disk",
	}
	compactionDropsVote = &sim.Bug{
		Name: "compaction-drops-vote", Source: "RedisLabs/redisraft commit 46a6ad0",
		Summary: "rewriting the log after a snapshot loses term and vote",
	}
	overlappingConfigChanges = &sim.Bug{
		Name: "overlapping-config-changes", Source: "RedisLabs/redisraft issue 17",
		Summary: "a membership change starts while another is uncommitted",
	}
	configChangeBeforeOwnCommit = &sim.Bug{
		Name: "config-change-before-own-commit", Source: "atomix/copycat issue 23",
		Summary: "a new leader changes membership before committing in its term; needs an even number of voters",
	}
	readBeforeFirstCommit = &sim.Bug{
		Name: "read-before-first-commit", Source: "etcd-io/raft commit f9382a4",
		Summary: "a new leader serves reads at a commit index behind its predecessor's",
	}
	readAckReused = &sim.Bug{
		Name: "read-ack-reused", Source: "etcd-io/raft PR 397",
		Summary: "replies to an earlier heartbeat round confirm a later read",
	}
	leaseOnWallClock = &sim.Bug{
		Name: "lease-on-wall-clock", Source: "sofastack/sofa-jraft PR 26",
		Summary: "a lease is timed on the clock that can jump",
	}
	replyMatchedByIndex = &sim.Bug{
		Name: "reply-matched-by-index", Source: "Students' Guide to Raft",
		Summary: "a client is answered when its index is applied, whichever command is there now",
	}
	retryAppliedTwice = &sim.Bug{
		Name: "retry-applied-twice", Source: "Students' Guide to Raft",
		Summary: "finished requests are not remembered",
	}

	bugs = []*sim.Bug{
		voteCountedTwice, sameTermClearsVote, voteNotDurable, prevoteDeadlock,
		commitOldTermByCount, truncateOnEveryAppend, commitPastVerifiedPrefix, matchSurvivesReelection, followerAcksBeforeSync,
		compactionDropsVote, overlappingConfigChanges, configChangeBeforeOwnCommit,
		readBeforeFirstCommit, readAckReused, leaseOnWallClock, replyMatchedByIndex, retryAppliedTwice,
	}
)

// has reports whether a bug is switched on in this run.
func (n *node) has(bug *sim.Bug) bool { return bug.On(n.env.Config) }
