package weak

// The session guarantees are those of Terry et al., "Session Guarantees for Weakly Consistent
// Replicated Data" (1994). A guarantee that is checked alone asks only for an order of the writes
// to each key, since a store can give it with no order across keys.

// refuteReadYourWrites makes each read see its session's last write to the key.
func refuteReadYourWrites(t *trace, b *budget) *fault {
	return newGraph(t, b, false).refute(func(g *graph) {
		for i := 0; i < len(t.events) && g.going(1); i++ {
			g.mustSee(i, t.events[i].previousWrite)
		}
	})
}

// refuteMonotonicReads makes each read see what its session last read of the key.
func refuteMonotonicReads(t *trace, b *budget) *fault {
	return newGraph(t, b, false).refute(func(g *graph) {
		for i := 0; i < len(t.events) && g.going(1); i++ {
			if earlier := t.events[i].previousRead; earlier != none {
				g.mustSee(i, t.events[earlier].source)
			}
		}
	})
}

// refuteMonotonicWrites makes each read see what a writer wrote before any write of its that the
// session has read.
func refuteMonotonicWrites(t *trace, b *budget) *fault {
	return newGraph(t, b, false).refute(func(g *graph) {
		g.eachRead(func(read int, seen clock) {
			e := &t.events[read]
			for _, l := range t.lanes[e.key] {
				last := t.latest(l, seen, e)
				if last != none && (!t.accesses[last].writes || t.events[last].place == int(seen[l.session])) {
					last = t.events[last].previousWrite
				}
				g.mustSee(read, last)
			}
		})
	})
}

// refuteSession makes each read see all that its session wrote or read, and all that a writer
// wrote or read before any write of its that the session has read.
func refuteSession(t *trace, b *budget) *fault {
	return newGraph(t, b, true).refute(func(g *graph) {
		g.eachRead(func(read int, seen clock) {
			e := &t.events[read]
			seen.cover(e)
			for _, l := range t.lanes[e.key] {
				g.mustSee(read, t.leftBy(t.latest(l, seen, e)))
			}
		})
	})
}

// refute looks for a cycle, first in the history alone and then with a model's demands.
func (g *graph) refute(demand func(*graph)) *fault {
	g.sort()
	demand(g)
	g.sort()
	return g.fault
}

// eachRead visits each read with a clock of the writes that its session has read before.
func (g *graph) eachRead(visit func(read int, seen clock)) {
	seen := make(clock, len(g.sessions))
	for _, session := range g.sessions {
		if !g.going(len(seen) / entriesPerStep) {
			return
		}
		clear(seen)
		for _, i := range session {
			e := &g.events[i]
			if e.source != none && g.going(len(g.lanes[e.key])) {
				visit(i, seen)
			}
			if e.source >= 0 {
				seen.cover(&g.events[e.source])
			}
		}
	}
}
