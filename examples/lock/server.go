package main

import (
	"encoding/json"
	"time"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/sim"
)

// Acquire asks for the lock. AskedAt is on the worker's clock, and comes back in the Grant.
type Acquire struct{ AskedAt time.Duration }

// Grant is a lease. Each has a higher Token than the one before.
type Grant struct {
	AskedAt time.Duration
	Token   int
	Counter int
}

// Write sets the counter on behalf of a request.
type Write struct {
	Token   int
	Counter int
	Request *sim.Request
}

// state is what the server keeps on its disk, as JSON.
type state struct {
	Token   int
	Counter int
	Sales   map[sim.NodeID]sale // each client's latest, so that a retry sells nothing more
}

type sale struct{ Seq, Ticket int }

type server struct {
	env *sim.Env
	state
	held *sim.Timer // runs while a lease does
}

func bootServer(env *sim.Env) *server {
	s := &server{env: env, state: state{Sales: map[sim.NodeID]sale{}}, held: env.Timer("lease", func() {})}
	for _, record := range env.Disk().Records() {
		must(json.Unmarshal(record.([]byte), &s.state))
		s.held.Reset(lease) // someone may hold a lease from before the crash
	}
	return s
}

func (s *server) Receive(from sim.NodeID, msg sim.Message) {
	switch m := msg.(type) {
	case Acquire:
		if s.held.Running() {
			return
		}
		s.held.Reset(lease)
		s.Token++
		s.save()
		grant := Grant{m.AskedAt, s.Token, s.Counter}
		granted.Report(s.env, grant)
		s.env.Send(from, grant)
	case Write:
		s.write(m)
	}
}

func (s *server) write(m Write) {
	if m.Token != s.Token && fencing.Get(s.env.Config) {
		fenced.Report(s.env, m)
		return
	}
	id := m.Request.ID
	if id.Seq > s.Sales[id.Client].Seq {
		s.Counter, s.Sales[id.Client] = m.Counter, sale{id.Seq, m.Counter}
	}
	if m.Token == s.Token {
		s.held.Stop()
		s.Token++ // a lease is good for one write
	}
	s.save()
	if last := s.Sales[id.Client]; last.Seq == id.Seq {
		s.env.Reply(m.Request, history.OK(last.Ticket))
	}
}

func (s *server) save() {
	record, err := json.Marshal(s.state)
	must(err)
	s.env.Disk().Rewrite(record)
	s.env.Disk().Flush()
}

// Inspect shows the server in the viewer.
func (s *server) Inspect() sim.State {
	return sim.State{Fields: []sim.Field{{Name: "token", Value: s.Token}, {Name: "counter", Value: s.Counter}}}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
