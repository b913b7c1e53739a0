package weak

// refuteSequential looks for one order of all operations. That is NP-complete, so it first deduces
// all that it can, which refutes most bad histories and leaves a good one few wrong turns. The
// search is right however little was deduced.
func refuteSequential(t *trace, b *budget) *fault {
	d := deduction{graph: newGraph(t, b, true), lastReaders: lastReaders(t)}
	b.withHalf(d.saturate)
	if d.fault != nil && d.fault.circular {
		return d.fault
	}
	if d.fault == nil && (b.spent() || newSearch(d.graph).finish() || b.spent()) {
		return nil
	}
	last := len(t.events) - 1
	for !t.accesses[last].reads || t.events[last].optional {
		last--
	}
	return &fault{read: last}
}

// deduction adds the edges that every sequential order has.
type deduction struct {
	*graph
	past        clocks
	lastReaders map[keyVersion][]int
	grew        bool // edges were added in this round
}

type keyVersion struct{ key, version int }

// lastReaders returns the last read of each version in each session.
func lastReaders(t *trace) map[keyVersion][]int {
	readers := map[keyVersion][]int{}
	for session, events := range t.sessions {
		for _, i := range events {
			e := &t.events[i]
			if e.source == none {
				continue
			}
			list := readers[keyVersion{e.key, e.source}]
			if last := len(list) - 1; last >= 0 && t.events[list[last]].session == session {
				list = list[:last]
			}
			readers[keyVersion{e.key, e.source}] = append(list, i)
		}
	}
	return readers
}

func (d *deduction) saturate() {
	for d.grew = true; d.grew && d.past.update(d.graph); {
		d.grew = false
		for i := range d.events {
			d.deduce(i)
		}
	}
}

// deduce uses the one rule: a key never goes back to a version. So if an earlier event left
// another version than this one finds or writes, that other version is the older.
func (d *deduction) deduce(i int) {
	e := &d.events[i]
	if e.leaves == none || !d.going(len(d.lanes[e.key])) {
		return
	}
	own := e.source
	if own == none {
		own = i
	}
	for _, l := range d.lanes[e.key] {
		d.supersede(e.key, d.leftBy(d.latest(l, d.past.of(i), e)), own)
	}
	if e.leaves == i {
		d.supersede(e.key, initial, i)
		d.supersede(e.key, e.source, i)
	}
}

// supersede puts the write and every read of an older version before the write of a newer one.
func (d *deduction) supersede(key, older, newer int) {
	switch {
	case older == none || older == newer:
	case newer == initial:
		d.fault = &fault{}
	default:
		if older != initial {
			d.order(older, newer)
		}
		readers := d.lastReaders[keyVersion{key, older}]
		d.budget.spend(len(readers))
		for _, read := range readers {
			d.order(read, newer)
		}
	}
}

func (d *deduction) order(first, second int) {
	if past, e := d.past.of(second), &d.events[first]; !past.covers(e) {
		past.cover(e)
		d.add(first, second, second)
		d.grew = true
	}
}
