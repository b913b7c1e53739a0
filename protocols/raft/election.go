package raft

import (
	"slices"

	"github.com/simrun/simrun/protocols/raft/spec"
	"github.com/simrun/simrun/sim"
)

// resetElectionTimer draws a new timeout each time, so that rivals who split the vote once are
// unlikely to do so again (5.2).
func (n *node) resetElectionTimer() { n.election.Reset(n.electionTimeout.Draw(n.env.Rand())) }

func (n *node) onElectionTimeout() {
	switch {
	case n.backsLease():
		n.resetElectionTimer()
	case !n.mayStand():
		n.becomeFollower() // of nobody
	case n.preVote:
		n.becomePreCandidate()
	default:
		n.becomeCandidate()
	}
}

func (n *node) askVoters(m message) {
	for _, voter := range n.config.Voters {
		if voter != n.id {
			n.env.Send(voter, m)
		}
	}
}

// tally is the nodes that have said yes.
type tally struct {
	*node
	granted []sim.NodeID
}

// wins counts a yes, and reports whether there is a majority now. It counts voters, not messages:
// the network may deliver one grant twice.
func (t *tally) wins(voter sim.NodeID) bool {
	if t.config.Voters.includes(voter) && (!slices.Contains(t.granted, voter) || t.has(voteCountedTwice)) {
		t.granted = append(t.granted, voter)
	}
	return len(t.granted) >= t.config.Voters.size()
}

func (t *tally) fields() []sim.Field {
	return []sim.Field{{Name: "granted", Value: slices.Clone(t.granted)}}
}

// preCandidate asks whether it could win before it raises its term. A node that is cut off thus
// keeps its term, and does not depose a healthy leader when it returns.
type preCandidate struct{ tally }

func (n *node) becomePreCandidate() {
	p := &preCandidate{tally{node: n}}
	n.become(spec.PreCandidate, p)
	n.resetElectionTimer()
	last := n.log.last()
	n.askVoters(preVote{n.term, last.Index, last.Term})
	p.receive(n.id, preVoteReply{n.term, true})
}

func (p *preCandidate) receive(from sim.NodeID, msg message) {
	if m, ok := msg.(preVoteReply); ok && m.Granted && p.wins(from) {
		p.becomeCandidate()
	}
}

// onPreVote says yes only if this node has no leader either.
func (n *node) onPreVote(from sim.NodeID, m preVote) {
	n.answer(from, preVoteReply{m.Term, !n.hasLeader() && n.upToDate(m.LastIndex, m.LastTerm)})
}

// candidate stands for election in the current term.
type candidate struct{ tally }

func (n *node) becomeCandidate() {
	n.saveBallot(n.term+1, n.id)
	n.become(spec.Candidate, &candidate{tally{node: n}})
	n.resetElectionTimer()
	spec.Campaigned.Report(n.env, spec.Election{Term: n.term})
	n.answer(n.id, voteReply{n.term, true})
}

func (c *candidate) receive(from sim.NodeID, msg message) {
	m, ok := msg.(voteReply)
	if !ok || !m.Granted {
		return
	}
	if from == c.id {
		// Only now is the term on disk. Had the node asked sooner, it could crash, stand in the same
		// term again with a shorter log, and collect the votes that were meant for the longer one.
		last := c.log.last()
		c.askVoters(requestVote{c.term, last.Index, last.Term})
	}
	if c.wins(from) {
		c.becomeLeader()
	}
}

func (n *node) onRequestVote(from sim.NodeID, m requestVote) {
	if n.mayVoteFor(from) && n.upToDate(m.LastIndex, m.LastTerm) {
		n.grantVote(from)
	} else {
		n.answer(from, voteReply{n.term, false})
	}
}

// grantVote waits for the disk. A node that forgot its vote in a crash could give another.
func (n *node) grantVote(candidate sim.NodeID) {
	n.saveBallot(n.term, candidate)
	n.resetElectionTimer()
	if n.has(voteNotDurable) {
		n.answerBeforeSync(candidate, voteReply{n.term, true})
		return
	}
	n.answer(candidate, voteReply{n.term, true})
}

// mayVoteFor allows one vote in a term, so that no two candidates can both have a majority (5.2).
func (n *node) mayVoteFor(candidate sim.NodeID) bool {
	return (n.vote == 0 || n.vote == candidate) && !n.backsLease()
}

// upToDate reports whether a log that ends so is at least as new as this node's. A committed entry
// is on a majority, so a candidate that lacks it is refused by someone in every majority (5.4.1).
func (n *node) upToDate(lastIndex, lastTerm int) bool {
	own := n.log.last()
	return lastTerm > own.Term || lastTerm == own.Term && lastIndex >= own.Index
}

// stayLoyal starts the time in which no election can be due, since a leader has just been heard.
func (n *node) stayLoyal() { n.loyalUntil = n.env.Now() + n.electionTimeout.Min }

func (n *node) isLoyal() bool { return n.env.Now() < n.loyalUntil }

func (n *node) hasLeader() bool {
	_, leads := n.role.(*leader)
	return leads || n.isLoyal()
}
