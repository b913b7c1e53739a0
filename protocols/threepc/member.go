package threepc

import (
	"fmt"
	"time"

	"github.com/simrun/simrun/clock"
	"github.com/simrun/simrun/protocols/internal/bank"
	"github.com/simrun/simrun/protocols/twopc/spec"
	"github.com/simrun/simrun/sim"
)

// member is one node's say in the outcome of one transaction. A transaction's members are its
// participants and the coordinator. This file is how a member answers the attempts of others;
// termination.go is how it makes its own.
type member struct {
	*site
	standing
	participants []sim.NodeID
	timer        *sim.Timer
	leading      *attempt // its own attempt, until it joins a later one
}

// site is what the members on one node share.
type site struct {
	env       *sim.Env
	host      host
	timeout   time.Duration
	byTimeout bool
}

// host is the coordinator or the participant in which a member lives.
type host interface {
	// overdue is told that this member, or another, has heard nothing for too long.
	overdue(tx spec.TxID)
	// execute does the transaction's work, ahead of a pre-commit record.
	execute(tx spec.TxID)
	// decide carries out an outcome that this member has settled, and tells the others.
	decide(tx spec.TxID, outcome spec.Outcome)
}

func newSite(env *sim.Env, h host) *site {
	return &site{env, h, bank.Timeout.Get(env.Config), termination.Get(env.Config) == byTimeout}
}

// standing is what a member keeps on disk. The latest record counts.
type standing struct {
	Tx     spec.TxID
	Joined int // the highest attempt that it has taken part in
	State  state
}

// state is a pre-commit or a pre-abort, with the attempt that asked for it. Zero is neither.
type state struct {
	Pick    spec.Outcome
	Attempt int
}

func (s state) String() string {
	if s.Pick == spec.Undecided {
		return "waiting"
	}
	return fmt.Sprintf("pre-%v@%d", s.Pick, s.Attempt)
}

func (s *site) newMember(tx spec.TxID, participants []sim.NodeID) *member {
	m := &member{site: s, standing: standing{Tx: tx}, participants: participants}
	m.timer = s.env.Timer(terminationTimer, m.onSilence)
	return m
}

// wait gives the others time. Its length is random, so that stand-ins seldom duel.
func (m *member) wait() { m.timer.Reset(clock.Between(m.timeout, 2*m.timeout).Draw(m.env.Rand())) }

func (m *member) receive(from sim.NodeID, msg memberMessage) {
	switch msg := msg.(type) {
	case stateRequest:
		m.host.overdue(m.Tx)
		if m.join(msg.Attempt) {
			m.env.Send(from, stateReport{m.Tx, msg.Attempt, m.State})
		}
	case preCommit:
		m.onPick(from, state{spec.Commit, msg.Attempt})
	case preAbort:
		m.onPick(from, state{spec.Abort, msg.Attempt})
	case stateReport:
		m.onStateReport(from, msg)
	case preAck:
		m.onPreAck(from, msg)
	}
}

// join is a promise to ignore all earlier attempts, so that the state which the member reports to
// a stand-in cannot change behind its back.
func (m *member) join(attempt int) bool {
	if attempt < m.Joined {
		return false
	}
	m.save(attempt, m.State)
	return true
}

func (m *member) onPick(from sim.NodeID, pick state) {
	if m.accept(pick) {
		m.env.Send(from, preAck{m.Tx, pick.Attempt, pick.Pick})
	}
}

// mayAccept lets only a later attempt change a member's pick. Two majorities of one attempt then
// cannot differ, and a later attempt knows of any earlier pick that reached a majority.
func (m *member) mayAccept(pick state) bool {
	return pick.Attempt >= m.Joined && (pick.Attempt > m.State.Attempt || pick == m.State)
}

// accept logs a pre-commit or a pre-abort, if it may.
func (m *member) accept(pick state) bool {
	if !m.mayAccept(pick) {
		return false
	}
	if pick == m.State {
		return true
	}
	fact := preAborted
	if pick.Pick == spec.Commit {
		fact = preCommitted
		m.host.execute(m.Tx)
	}
	m.save(pick.Attempt, pick)
	fact.Report(m.env, inAttempt{m.Tx, pick.Attempt})
	return true
}

// save forces a new standing to disk before anyone hears of it.
func (m *member) save(joined int, s state) {
	if m.leading != nil && joined > m.leading.number {
		m.leading = nil
	}
	if next := (standing{m.Tx, joined, s}); next != m.standing {
		m.standing = next
		m.env.Disk().Append(next)
		m.env.Disk().Flush()
	}
	m.wait()
}

// tellOthers sends a message to every other member.
func (m *member) tellOthers(msg sim.Message) {
	if m.env.ID() != bank.Coordinator {
		m.env.Send(bank.Coordinator, msg)
	}
	for _, id := range m.participants {
		if id != m.env.ID() {
			m.env.Send(id, msg)
		}
	}
}

func (m *member) String() string { return fmt.Sprintf("%v %v, joined %d", m.Tx, m.State, m.Joined) }
