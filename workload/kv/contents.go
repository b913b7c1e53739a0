package kv

import (
	"maps"
	"slices"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/net"
	"github.com/simrun/simrun/sim"
)

// Contents is a [Store] as plain data, for code that must write a snapshot as bytes.
type Contents struct {
	Values   []Put     // by key
	Sessions []Session // by client
}

// Session is the latest request of a client that took effect.
type Session struct {
	Request sim.RequestID
	Result  history.Result
}

// Contents returns all that the store holds.
func (s *Store) Contents() Contents {
	var c Contents
	for _, key := range slices.Sorted(maps.Keys(s.cells)) {
		c.Values = append(c.Values, Put{key, s.Get(key)})
	}
	for client, latest := range s.sessions {
		if latest.seq > 0 {
			c.Sessions = append(c.Sessions, Session{sim.RequestID{Client: net.Client(client), Seq: latest.seq}, latest.result})
		}
	}
	return c
}

// Store returns a store that holds the contents.
func (c Contents) Store() *Store {
	s := &Store{}
	for _, put := range c.Values {
		s.Execute(put)
	}
	for _, latest := range c.Sessions {
		client := latest.Request.Client.Number()
		for client >= len(s.sessions) {
			s.sessions = append(s.sessions, session{})
		}
		s.sessions[client] = session{latest.Request.Seq, latest.Result}
	}
	return s
}
