package threepc

import (
	"slices"

	"github.com/simrun/simrun/protocols/twopc/spec"
	"github.com/simrun/simrun/sim"
)

// firstAttempt is the coordinator's own. Nothing can come before it, so it gathers no states.
const firstAttempt = 1

// attempt is one try to finish a transaction: gather the states of a majority, pick an outcome
// from them, have a majority log the pick, and decide.
type attempt struct {
	number int
	latest state        // of those gathered, the one with the highest attempt
	pick   spec.Outcome // undecided while it gathers
	heard  []sim.NodeID // who has answered in this phase
}

func (m *member) onSilence() {
	m.host.overdue(m.Tx)
	if m.byTimeout {
		m.decideAlone()
	} else {
		m.standIn()
	}
}

// decideAlone is the rule of the tutorials. It takes silence for a crash, and so it splits the
// transaction when those on the far side of a partition are alive and in the other state.
func (m *member) decideAlone() {
	if m.State.Pick == spec.Commit {
		m.host.decide(m.Tx, spec.Commit)
	} else {
		m.host.decide(m.Tx, spec.Abort)
	}
}

// resume goes on after a restart. A pre-commit is no licence to commit: the others may have
// aborted in the meantime, without ever learning of it.
func (m *member) resume() {
	switch {
	case m.State.Pick == spec.Commit && recoveredNodeDecidesAlone.On(m.env.Config):
		m.host.decide(m.Tx, spec.Commit)
	case m.byTimeout:
		m.wait()
	default:
		m.standIn()
	}
}

// standIn begins a new attempt, in the coordinator's place.
func (m *member) standIn() {
	number := m.nextAttempt()
	m.join(number)
	m.leading = &attempt{number: number, latest: m.State, heard: []sim.NodeID{m.env.ID()}}
	stoodIn.Report(m.env, inAttempt{m.Tx, number})
	m.tellOthers(stateRequest{m.Tx, number})
}

// nextAttempt returns a number above all that the member has seen, which no other member uses.
// The numbers tell a newer pick from an older one; without them neither can give way.
func (m *member) nextAttempt() int {
	if unnumberedAttempts.On(m.env.Config) {
		return firstAttempt
	}
	seat := slices.Index(m.participants, m.env.ID()) + 1 // the coordinator's is 0
	number := max(m.Joined, firstAttempt) + 1
	for (number-firstAttempt)%m.members() != seat {
		number++
	}
	return number
}

func (m *member) onStateReport(from sim.NodeID, report stateReport) {
	a := m.leading
	if a == nil || a.number != report.Attempt || a.pick != spec.Undecided || !a.hear(from) {
		return
	}
	if report.State.Attempt > a.latest.Attempt {
		a.latest = report.State
	}
	if m.isQuorum(a.heard) {
		outcome := pickFrom(a.latest)
		picked.Report(m.env, choice{m.Tx, a.number, outcome})
		m.propose(a.number, outcome)
	}
}

// pickFrom follows the latest state of a majority. If any attempt has decided, a majority logged
// its pick, so one of these did, and all attempts since have picked the same. If none of these has
// a pick, nobody has committed, and only an abort is safe: someone may have voted no.
func pickFrom(latest state) spec.Outcome {
	if latest.Pick == spec.Commit {
		return spec.Commit
	}
	return spec.Abort
}

// propose asks every member, itself first, to log a pick.
func (m *member) propose(number int, outcome spec.Outcome) {
	m.leading = &attempt{number: number, pick: outcome, heard: make([]sim.NodeID, 0, m.members())}
	if m.accept(state{outcome, number}) {
		m.leading.hear(m.env.ID())
	}
	if outcome == spec.Commit {
		m.tellOthers(preCommit{m.Tx, number})
	} else {
		m.tellOthers(preAbort{m.Tx, number})
	}
}

func (m *member) onPreAck(from sim.NodeID, logged preAck) {
	a := m.leading
	if a != nil && a.number == logged.Attempt && a.pick == logged.Outcome && a.hear(from) && m.isQuorum(a.heard) {
		m.host.decide(m.Tx, a.pick)
	}
}

// isQuorum asks for more than half of the members, so that any two quorums share one. The timeout
// rule needs them all, since one that is left without the pre-commit would abort.
func (m *member) isQuorum(heard []sim.NodeID) bool {
	if m.byTimeout {
		return len(heard) == m.members()
	}
	return 2*len(heard) > m.members()
}

func (m *member) members() int { return len(m.participants) + 1 }

// hear counts a node's answer, and reports whether it is the first from that node.
func (a *attempt) hear(from sim.NodeID) bool {
	if slices.Contains(a.heard, from) {
		return false
	}
	a.heard = append(a.heard, from)
	return true
}
