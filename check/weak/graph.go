package weak

import "slices"

// entriesPerStep is how many entries of two clocks can be merged in the time of one step.
const entriesPerStep = 8

// graph holds what must come before what.
type graph struct {
	*trace
	budget *budget
	before [][]edge // by event
	fault  *fault
}

// edge says that an event comes before another.
type edge struct {
	from    int32
	because int32 // the read that demands it, or none if the edge is given by the history
}

// newGraph puts each write before its reads, and the events of each session in order: all of
// them, or else only those on the same key.
func newGraph(t *trace, b *budget, acrossKeys bool) *graph {
	g := &graph{trace: t, budget: b, before: make([][]edge, len(t.events))}
	for i, e := range t.events {
		if acrossKeys && e.place > 1 {
			g.add(t.sessions[e.session][e.place-2], i, none)
		} else if e.previous != none {
			g.add(e.previous, i, none)
		}
		if e.source >= 0 {
			g.add(e.source, i, none)
		}
	}
	return g
}

func (g *graph) add(from, to, because int) {
	g.before[to] = append(g.before[to], edge{int32(from), int32(because)})
}

// going reports whether there is still something to find out, and the budget for it.
func (g *graph) going(steps int) bool { return g.fault == nil && g.budget.spend(steps) }

// mustSee demands that a read found this version of its key, or a newer one.
func (g *graph) mustSee(read, version int) {
	switch source := g.events[read].source; {
	case version < 0 || version == source || source == none:
	case source == initial:
		g.fault = &fault{read: read}
	default:
		g.add(version, source, read)
	}
}

// sort returns the events in an order that agrees with every edge. If there is none, it sets the
// fault.
func (g *graph) sort() []int {
	const fresh, open, closed = 0, 1, 2
	states := make([]uint8, len(g.events))
	order := make([]int, 0, len(g.events))
	var path []visit
	for root := range g.events {
		if states[root] == fresh {
			states[root], path = open, append(path, visit{event: root})
		}
		for len(path) > 0 {
			if !g.going(1) {
				return nil
			}
			v := &path[len(path)-1]
			if v.edges == len(g.before[v.event]) {
				states[v.event], order, path = closed, append(order, v.event), path[:len(path)-1]
				continue
			}
			from := int(g.before[v.event][v.edges].from)
			v.edges++
			switch states[from] {
			case fresh:
				states[from], path = open, append(path, visit{event: from})
			case open:
				g.blame(path[slices.IndexFunc(path, func(v visit) bool { return v.event == from }):])
			}
		}
	}
	return order
}

// visit is an event on the path of a depth-first walk, and how many of its edges have been taken.
type visit struct{ event, edges int }

// blame picks the latest read that put an edge into a cycle.
func (g *graph) blame(cycle []visit) {
	demanding, reading := none, none
	for _, v := range cycle {
		taken := g.before[v.event][v.edges-1]
		demanding = max(demanding, int(taken.because))
		if int(taken.from) == g.events[v.event].source {
			reading = max(reading, v.event)
		}
	}
	if g.fault = (&fault{read: demanding}); demanding == none {
		g.fault = &fault{read: reading, circular: true}
	}
}

// clock is a vector clock: for each session, how many of its events are covered.
type clock []int32

func (c clock) covers(e *event) bool { return int(c[e.session]) >= e.place }
func (c clock) cover(e *event)       { c[e.session] = max(c[e.session], int32(e.place)) }

// clocks holds for each event a clock that covers it and all that comes before it.
type clocks struct {
	width   int
	entries []int32
}

func (c *clocks) of(event int) clock { return c.entries[event*c.width:][:c.width] }

// update brings the clocks up to date with the edges, and reports whether it could.
func (c *clocks) update(g *graph) bool {
	order := g.sort()
	if c.entries == nil && g.going(len(g.events)*len(g.sessions)/2) {
		c.width, c.entries = len(g.sessions), make([]int32, len(g.events)*len(g.sessions))
	}
	for _, i := range order {
		if !g.going(len(g.before[i]) * (1 + c.width/entriesPerStep)) {
			break
		}
		own := c.of(i)
		own.cover(&g.events[i])
		for _, edge := range g.before[i] {
			for session, covered := range c.of(int(edge.from)) {
				own[session] = max(own[session], covered)
			}
		}
	}
	return g.going(0)
}
