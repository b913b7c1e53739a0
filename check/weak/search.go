package weak

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/simrun/simrun/history"
)

// search builds a sequential order from the front, and backs out of dead ends. It goes by values
// rather than versions, so it is also right where a value is written twice.
type search struct {
	*graph
	moves []move // by event

	taken   []int // by session, how many of its events are in the order
	held    []int // by key
	values  []demand
	owed    int // events that are not optional and not yet in the order
	order   []undo
	stuck   map[string]bool // states from which the order cannot be finished
	scratch []byte
}

// move is an event in terms of numbered values, each of which belongs to one key.
type move struct {
	needs, stores int // none if it does not read; does not write
	due           int // the position in real time by which it is known to have happened
}

// demand counts the events, not yet in the order, that concern a value.
type demand struct {
	readers, sureReaders, writers int
}

type undo struct{ event, held int }

func newSearch(g *graph) *search {
	s := &search{
		graph: g, moves: make([]move, len(g.events)), taken: make([]int, len(g.sessions)),
		held: make([]int, len(g.lanes)), stuck: map[string]bool{},
	}
	numbers := map[cell]int{}
	for i := range g.accesses {
		a, m := &g.accesses[i], &s.moves[i]
		*m = move{needs: none, stores: none, due: a.op.Return}
		s.held[g.events[i].key] = number(numbers, cell{key: a.found.key})
		if a.reads {
			m.needs = number(numbers, a.found)
		}
		if a.writes {
			m.stores = number(numbers, a.stored)
		}
		if a.unknown {
			m.due = history.Never
		}
	}
	s.values = make([]demand, len(numbers))
	for i, e := range slices.Backward(g.events) {
		s.count(i, +1)
		if e.source >= 0 {
			s.moves[e.source].due = min(s.moves[e.source].due, s.moves[i].due)
		}
	}
	return s
}

// finish reports whether the order so far can be completed. If not, it leaves it as it was.
func (s *search) finish() bool {
	start := len(s.order)
	choices := s.takeForced()
	if s.owed == 0 {
		return true
	}
	if len(s.stuck) == 0 || !s.stuck[string(s.state())] {
		// Real systems mostly keep to real time, so that order is tried first.
		slices.SortFunc(choices, func(a, b int) int { return cmp.Or(cmp.Compare(s.moves[a].due, s.moves[b].due), a-b) })
		for _, i := range choices {
			if s.budget.spent() {
				return false
			}
			if s.take(i); s.finish() {
				return true
			}
			s.backTo(len(s.order) - 1)
		}
		s.stuck[string(s.state())] = true
	}
	s.backTo(start)
	return false
}

// takeForced takes every event that no order could gain by putting off, and returns the others
// that could come next.
func (s *search) takeForced() (choices []int) {
	for moved := true; moved && s.budget.spend(len(s.sessions)); {
		moved, choices = false, choices[:0]
		for session, events := range s.sessions {
			for _, i := range events[s.taken[session]:] {
				if !s.allowed(i) {
					break
				}
				if !s.harmless(i) {
					choices = append(choices, i)
					break
				}
				s.take(i)
				moved = true
			}
		}
	}
	return choices
}

// allowed reports whether the next event of a session can come now.
func (s *search) allowed(i int) bool {
	m, held := &s.moves[i], s.held[s.events[i].key]
	if m.needs != none && m.needs != held {
		return false
	}
	if waiting := s.values[held]; m.stores != none && m.stores != held && waiting.writers == 0 {
		if m.needs != none && !s.events[i].optional {
			waiting.sureReaders--
		}
		if waiting.sureReaders > 0 {
			return false // it would bury for good a value that someone has yet to read
		}
	}
	s.budget.spend(len(s.before[i]))
	return !slices.ContainsFunc(s.before[i], func(edge edge) bool {
		earlier := &s.events[edge.from]
		return s.taken[earlier.session] < earlier.place
	})
}

// harmless reports whether an allowed event can be moved to the front of any order of the rest.
func (s *search) harmless(i int) bool {
	m, held := &s.moves[i], s.values[s.held[s.events[i].key]]
	switch {
	case m.stores == none:
		return true
	case m.needs == none:
		return held.readers == 0 && s.values[m.stores].readers == 0
	}
	// No other event on the key can come before a swap that alone waits for a value's last turn.
	return !s.events[i].optional && held.readers == 1 && held.writers == 0
}

func (s *search) take(i int) {
	e := &s.events[i]
	s.order = append(s.order, undo{i, s.held[e.key]})
	s.taken[e.session]++
	if stores := s.moves[i].stores; stores != none {
		s.held[e.key] = stores
	}
	s.count(i, -1)
}

func (s *search) backTo(length int) {
	for _, u := range slices.Backward(s.order[length:]) {
		e := &s.events[u.event]
		s.taken[e.session]--
		s.held[e.key] = u.held
		s.count(u.event, +1)
	}
	s.order = s.order[:length]
}

func (s *search) count(i, change int) {
	m, sure := &s.moves[i], change
	if s.events[i].optional {
		sure = 0
	}
	s.owed += sure
	if m.needs != none {
		s.values[m.needs].readers += change
		s.values[m.needs].sureReaders += sure
	}
	if m.stores != none {
		s.values[m.stores].writers += change
	}
}

// state encodes all that the rest of the search depends on. It is valid until the next call.
func (s *search) state() []byte {
	s.budget.spend(len(s.taken) + len(s.held))
	s.scratch = s.scratch[:0]
	for _, taken := range s.taken {
		s.scratch = binary.AppendUvarint(s.scratch, uint64(taken))
	}
	for _, held := range s.held {
		if s.values[held].readers == 0 {
			held = none
		}
		s.scratch = binary.AppendVarint(s.scratch, int64(held))
	}
	return s.scratch
}
