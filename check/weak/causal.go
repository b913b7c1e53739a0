package weak

// refuteCausal checks causal convergence, CCv in Bouajjani et al., "On Verifying Causal
// Consistency" (2017). Each read must see every write that a chain of sessions and reads puts
// before it, under one order of writes that agrees with those chains.
func refuteCausal(t *trace, b *budget) *fault {
	g := newGraph(t, b, true)
	var past clocks
	if !past.update(g) {
		return g.fault
	}
	for read := range t.events {
		e := &t.events[read]
		if e.source == none || !g.going(len(t.lanes[e.key])) {
			continue
		}
		for _, l := range t.lanes[e.key] {
			version := t.leftBy(t.latest(l, past.of(read), e))
			if implied := version >= 0 && e.source >= 0 && past.of(e.source).covers(&t.events[version]); !implied {
				g.mustSee(read, version)
			}
		}
	}
	g.sort()
	return g.fault
}
