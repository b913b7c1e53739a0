package paxos

import (
	"slices"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/protocols/paxos/internal/nodeset"
	"github.com/simrun/simrun/protocols/paxos/spec"
	"github.com/simrun/simrun/sim"
)

// proposer runs ballots for as long as a client is waiting for it.
type proposer struct {
	*cluster
	learner  *learner
	ballots  ballots
	retry    *sim.Timer     // runs exactly while somebody is waiting
	waiting  []*sim.Request // one for each client; the first is the proposer's own value
	shortcut bool

	// The ballot under way, unless the phase is roleIdle.
	phase    string
	voters   nodeset.Set  // who has answered in this phase
	reported proposal     // phase 1: the highest that a promise has reported
	value    *sim.Request // phase 2: what is proposed
}

func newProposer(c *cluster, l *learner, records []any) *proposer {
	p := &proposer{cluster: c, learner: l, ballots: recoverBallots(c, records), shortcut: shortcutOption.Get(c.env.Config), phase: roleIdle}
	p.retry = c.env.Timer("retry", p.prepare)
	if p.shortcut {
		l.onLearned = p.finish
	}
	return p
}

func (p *proposer) onRequest(request *sim.Request) {
	if p.shortcut && p.learner.chosen != nil {
		p.answer(request, p.learner.chosen)
		return
	}
	spec.Requested.Report(p.env, spec.Decree{Value: request})
	earlier := slices.IndexFunc(p.waiting, func(r *sim.Request) bool { return r.ID.Client == request.ID.Client })
	if earlier < 0 {
		p.waiting = append(p.waiting, request)
	} else if p.waiting[earlier].ID.Seq < request.ID.Seq {
		p.waiting[earlier] = request
	}
	if !p.retry.Running() {
		p.prepare()
	}
}

// prepare is phase 1a.
func (p *proposer) prepare() {
	p.ballots.begin()
	p.enter(rolePreparing)
	p.reported = proposal{}
	p.sendToAcceptors(prepare{p.ballots.current})
}

// enter begins a phase. If a quorum has not answered in time, a higher ballot follows.
func (p *proposer) enter(phase string) {
	p.phase, p.voters = phase, nodeset.Set{}
	p.env.SetRole(phase, int(p.ballots.current))
	p.retry.Reset(p.timeout + p.ballots.backoff())
}

func (p *proposer) onPromise(from sim.NodeID, m promise) {
	if p.phase != rolePreparing || m.Ballot != p.ballots.current {
		return
	}
	if m.Accepted.Value != nil && m.Accepted.Ballot > p.reported.Ballot {
		p.reported = m.Accepted
	}
	p.voters.Add(from)
	if p.isQuorum(&p.voters) {
		p.propose()
	}
}

// propose is phase 2a.
func (p *proposer) propose() {
	promisers, toAll := p.voters, acceptToOption.Get(p.env.Config) == "all"
	p.value = p.safeValue()
	p.enter(roleProposing)
	spec.Proposed.Report(p.env, spec.Proposal{Ballot: p.ballots.current, Value: p.value})
	for _, id := range p.acceptors {
		if toAll || promisers.Has(id) {
			p.env.Send(id, accept{p.ballots.current, p.value})
		}
	}
}

// safeValue returns what the ballot may propose. If a lower ballot has chosen a value, or still can,
// it is the highest one that this quorum reported. Only if there is none is the proposer free.
func (p *proposer) safeValue() *sim.Request {
	if p.reported.Value == nil || p.has(ignoreAcceptedValue) {
		return p.waiting[0]
	}
	spec.Adopted.Report(p.env, spec.Proposal{Ballot: p.reported.Ballot, Value: p.reported.Value})
	return p.reported.Value
}

func (p *proposer) onAccepted(from sim.NodeID, m accepted) {
	if p.phase != roleProposing || m.Ballot != p.ballots.current {
		return
	}
	p.voters.Add(from)
	if p.isQuorum(&p.voters) {
		spec.Chosen.Report(p.env, spec.Proposal{Ballot: m.Ballot, Value: p.value})
		p.learner.learn(p.value)
		p.announce()
		p.finish(p.value)
	}
}

// announce tells those who accepted the value to commit it, and sends it to the others.
func (p *proposer) announce() {
	for _, id := range p.env.Peers() {
		word := commit{Ballot: p.ballots.current}
		if !p.voters.Has(id) {
			word.Value = p.value
		}
		p.env.Send(id, word)
	}
}

// onHigherBallot gives way to a rival, and leaves it time to finish.
func (p *proposer) onHigherBallot(promised ballot) {
	p.ballots.highest = max(p.ballots.highest, promised)
	if p.phase == roleIdle || promised <= p.ballots.current {
		return
	}
	spec.Preempted.Report(p.env, spec.Preemption{Ballot: p.ballots.current, By: promised})
	p.rest()
	p.retry.Reset(p.ballots.backoff())
}

// finish answers all who are waiting.
func (p *proposer) finish(chosen *sim.Request) {
	for _, request := range p.waiting {
		p.answer(request, chosen)
	}
	p.waiting, p.ballots.failures = p.waiting[:0], 0
	p.rest()
	p.retry.Stop()
}

func (p *proposer) rest() {
	p.phase = roleIdle
	p.env.SetRole(roleIdle, int(p.ballots.current))
}

// answer gives the result of a compare-and-set from nothing: one request wins, and every other one
// is told the winner's value.
func (p *proposer) answer(request, chosen *sim.Request) {
	if request.ID == chosen.ID {
		p.env.Reply(request, history.OK(nil))
	} else {
		p.env.Reply(request, history.Fail(chosen.Op.(Propose).Value))
	}
}
