package threepc

import (
	"slices"

	"github.com/simrun/simrun/protocols/internal/bank"
	"github.com/simrun/simrun/protocols/internal/store"
	"github.com/simrun/simrun/protocols/twopc/spec"
	"github.com/simrun/simrun/sim"
)

type participant struct {
	*site
	store *store.Store
	open  []*member // one for each yes, until the outcome is known
}

func bootParticipant(env *sim.Env) *participant {
	s, inDoubt := store.Open(env)
	p := &participant{store: s}
	p.site = newSite(env, p)
	for _, part := range inDoubt {
		p.open = append(p.open, p.newMember(part.Tx, part.Participants))
	}
	for _, record := range env.Disk().Records() {
		if r, ok := record.(standing); ok && p.find(r.Tx) != nil {
			p.find(r.Tx).standing = r
		}
	}
	for _, m := range slices.Clone(p.open) {
		m.resume()
	}
	return p
}

func (p *participant) Receive(from sim.NodeID, msg sim.Message) {
	switch m := msg.(type) {
	case *sim.Request:
		p.store.Serve(m)
	case canCommit:
		p.onCanCommit(m.Part)
	case doCommit:
		p.onOutcome(from, m.Tx, spec.Commit)
	case doAbort:
		p.onOutcome(from, m.Tx, spec.Abort)
	case memberMessage:
		p.onAttempt(from, m)
	}
}

// onCanCommit votes once. It executes nothing, but a yes is binding: the locks keep the money there.
func (p *participant) onCanCommit(part *bank.Part) {
	if p.store.Holds(part.Tx) || p.store.Outcome(part.Tx) != spec.Undecided {
		return
	}
	read, yes := p.store.Lock(part)
	if yes {
		p.store.Promise(part.Tx)
		m := p.newMember(part.Tx, part.Participants)
		p.open = append(p.open, m)
		m.wait()
	}
	p.env.Send(bank.Coordinator, bank.Vote{Tx: part.Tx, Yes: yes, Read: read})
}

// onAttempt cuts an attempt short if the outcome is known. A participant that has not voted is
// still free to abort, and does.
func (p *participant) onAttempt(from sim.NodeID, msg memberMessage) {
	tx, asks := msg.about()
	if m := p.find(tx); m != nil {
		m.receive(from, msg)
	} else if asks {
		p.store.End(tx, spec.Abort) // an earlier outcome stands
		p.env.Send(from, announcement(tx, p.store.Outcome(tx)))
	}
}

func (p *participant) onOutcome(from sim.NodeID, tx spec.TxID, outcome spec.Outcome) {
	p.end(tx, outcome)
	if from == bank.Coordinator {
		p.env.Send(from, ack{tx})
	}
}

func (p *participant) overdue(tx spec.TxID) { p.store.Doubt(tx) }
func (p *participant) execute(tx spec.TxID) { p.store.Execute(tx) }

// decide tells the others once. Whoever misses it will stand in, and be told then.
func (p *participant) decide(tx spec.TxID, outcome spec.Outcome) {
	m := p.find(tx)
	p.end(tx, outcome)
	spec.Decided.Report(p.env, spec.Decision{Tx: tx, Outcome: outcome})
	m.tellOthers(announcement(tx, outcome))
}

func (p *participant) end(tx spec.TxID, outcome spec.Outcome) {
	if m := p.find(tx); m != nil {
		m.timer.Stop()
		p.open = slices.DeleteFunc(p.open, func(other *member) bool { return other == m })
	}
	p.store.End(tx, outcome)
}

func (p *participant) find(tx spec.TxID) *member {
	for _, m := range p.open {
		if m.Tx == tx {
			return m
		}
	}
	return nil
}

func (p *participant) Inspect() sim.State {
	var open []string
	for _, m := range p.open {
		open = append(open, m.String())
	}
	shown := p.store.Inspect()
	shown.Fields = append(shown.Fields, sim.Field{Name: "open", Value: open})
	return shown
}
