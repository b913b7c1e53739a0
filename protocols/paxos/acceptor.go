package paxos

import (
	"github.com/simrun/simrun/disk"
	"github.com/simrun/simrun/protocols/paxos/spec"
	"github.com/simrun/simrun/sim"
)

// acceptor is the memory of Paxos. It never acts on its own, and it answers only with what is on
// its disk.
type acceptor struct {
	*cluster
	acceptorState
	acceptedAt disk.Mark // for the viewer
}

// acceptorState is the acceptor's record on disk. The latest one counts.
type acceptorState struct {
	Promised ballot   // every lower ballot is refused
	Accepted proposal // the latest; its ballot is never above Promised
}

func newAcceptor(c *cluster, records []any) *acceptor {
	a := &acceptor{cluster: c}
	for _, record := range records {
		if state, ok := record.(acceptorState); ok {
			a.acceptorState = state
		}
	}
	return a
}

// onPrepare is phase 1b. A prepare that comes twice is answered twice.
func (a *acceptor) onPrepare(from sim.NodeID, m prepare) {
	if m.Ballot < a.Promised {
		a.refuse(from, m.Ballot, a.Promised)
		return
	}
	reply := promise{m.Ballot, a.Accepted}
	if m.Ballot > a.Promised {
		a.promise(m.Ballot)
		a.env.Disk().Append(a.acceptorState)
		a.env.Disk().Flush()
		spec.Promised.Report(a.env, spec.Attempt{Ballot: m.Ballot})
	}
	a.env.Send(from, reply)
}

// promise raises the promise and leaves the accepted ballot alone. Proposers rank values by the
// ballot that they were accepted in, so raising that too would let an old value outrank the chosen one.
func (a *acceptor) promise(b ballot) {
	a.Promised = b
	if a.has(oneBallotField) {
		a.Accepted.Ballot = b
	}
}

// onAccept is phase 2b.
func (a *acceptor) onAccept(from sim.NodeID, m accept) {
	if m.Ballot < a.Promised {
		a.refuse(from, m.Ballot, a.Promised)
		return
	}
	a.accept(proposal(m))
	a.env.Disk().Append(a.acceptorState)
	a.acceptedAt = a.env.Disk().Written()
	spec.Accepted.Report(a.env, spec.Proposal{Ballot: m.Ballot, Value: m.Value})
	a.env.Disk().Flush()
	a.env.Send(from, accepted{m.Ballot})
}

// accept takes a proposal, and promises its ballot as well. The acceptor may never have seen that
// ballot's prepare, and a late accept of a lower one must not replace what may now be chosen.
func (a *acceptor) accept(p proposal) {
	a.Accepted = p
	if !a.has(acceptLeavesPromise) {
		a.Promised = p.Ballot
	}
}
