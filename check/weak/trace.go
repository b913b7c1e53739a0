package weak

import (
	"slices"
	"sort"
)

// A version of a key is named by the index of the event that wrote it, or is one of these.
const (
	initial = -1 // the nil that the key starts with
	none    = -2 // there is no such version or event, or the history does not say which
)

// trace is a history in which each read is linked to the write that it saw.
type trace struct {
	accesses []access
	events   []event   // one for each access
	sessions [][]int   // the events of each process, in order
	lanes    [][]*lane // by key
	repeated *access   // the first read that several writes could explain
}

// event is the place of an access in a trace.
type event struct {
	session, key int
	place        int  // in its session, from 1
	optional     bool // nothing says whether it happened
	source       int  // the version that it found
	leaves       int  // the version that the key had just after it
	// The latest events before it in its lane: any, one that wrote, and one with a source.
	previous, previousWrite, previousRead int
}

// lane is the events of one session on one key, without those that leave no known version.
type lane struct {
	session             int
	events              []int
	lastWrite, lastRead int
}

// link makes a trace of a history, or of a part of one. A part forgets each read of a value that
// has lost a writer, so whatever model allows the whole allows the part.
func link(part []access) *trace {
	accesses := slices.Clone(part)
	writers := writersOf(accesses)
	for i := range accesses {
		a := &accesses[i]
		a.reads = a.reads && len(writers[a.found]) == a.writers
	}
	fates := fatesOf(accesses, writers)

	t := &trace{accesses: accesses[:0], events: make([]event, 0, len(accesses))}
	index := make([]int, len(accesses))
	for i, a := range accesses {
		if fates[i] != unseen && (a.reads || a.writes) {
			index[i] = len(t.accesses)
			t.accesses = append(t.accesses, a)
			t.events = append(t.events, event{optional: fates[i] == possible, source: none})
		}
	}
	for i := range t.accesses {
		switch a, e := &t.accesses[i], &t.events[i]; {
		case !a.reads || e.optional:
		case a.sources() > 1:
			if t.repeated == nil {
				t.repeated = a
			}
		case a.found.value == nil:
			e.source = initial
		case a.writers == 1:
			e.source = index[writers[a.found][0]]
		}
	}
	t.arrange()
	return t
}

func writersOf(accesses []access) map[cell][]int {
	writers := map[cell][]int{}
	for i := range accesses {
		if a := &accesses[i]; a.writes {
			writers[a.stored] = append(writers[a.stored], i)
		}
	}
	return writers
}

// sources counts the ways in which the key can have come by the value that a found.
func (a *access) sources() int {
	if a.found.value == nil {
		return a.writers + 1
	}
	return a.writers
}

// fate is what a history says of whether an access happened.
type fate uint8

const (
	unseen   fate = iota // nobody saw its value, so it is simplest to say that it did not
	possible             // it is one of several that wrote a value which was seen
	certain
)

func fatesOf(accesses []access, writers map[cell][]int) []fate {
	fates := make([]fate, len(accesses))
	var work []int
	for i := range accesses {
		if !accesses[i].unknown {
			fates[i], work = certain, append(work, i)
		}
	}
	// Whoever saw the value of an unanswered swap saw, through it, the value before.
	seen := map[cell]fate{}
	for len(work) > 0 {
		a, passedOn := &accesses[work[len(work)-1]], fates[work[len(work)-1]]
		work = work[:len(work)-1]
		if a.sources() > 1 {
			passedOn = possible
		}
		if !a.reads || seen[a.found] >= passedOn {
			continue
		}
		seen[a.found] = passedOn
		for _, w := range writers[a.found] {
			if fates[w] < passedOn {
				fates[w], work = passedOn, append(work, w)
			}
		}
	}
	return fates
}

// arrange sorts the events into sessions and lanes.
func (t *trace) arrange() {
	sessions, keys, lanes := map[int]int{}, map[string]int{}, map[[2]int]*lane{}
	for i := range t.events {
		a, e := &t.accesses[i], &t.events[i]
		e.session, e.key = number(sessions, a.op.Process), number(keys, a.found.key)
		if e.session == len(t.sessions) {
			t.sessions = append(t.sessions, nil)
		}
		if e.key == len(t.lanes) {
			t.lanes = append(t.lanes, nil)
		}
		t.sessions[e.session] = append(t.sessions[e.session], i)
		e.place, e.leaves = len(t.sessions[e.session]), e.source
		if a.writes && !e.optional {
			e.leaves = i
		}
		e.previous, e.previousWrite, e.previousRead = none, none, none
		if e.leaves == none {
			continue
		}
		l := lanes[[2]int{e.session, e.key}]
		if l == nil {
			l = &lane{session: e.session, lastWrite: none, lastRead: none}
			lanes[[2]int{e.session, e.key}], t.lanes[e.key] = l, append(t.lanes[e.key], l)
		}
		l.add(i, e, a.writes)
	}
}

// number gives each name the next number, from 0, when it first comes.
func number[T comparable](numbers map[T]int, name T) int {
	n, known := numbers[name]
	if !known {
		n = len(numbers)
		numbers[name] = n
	}
	return n
}

func (l *lane) add(i int, e *event, writes bool) {
	if len(l.events) > 0 {
		e.previous, e.previousWrite, e.previousRead = l.events[len(l.events)-1], l.lastWrite, l.lastRead
	}
	l.events = append(l.events, i)
	if writes {
		l.lastWrite = i
	}
	if e.source != none {
		l.lastRead = i
	}
}

// latest returns the last event of a lane, other than e, that a clock covers.
func (t *trace) latest(l *lane, c clock, e *event) int {
	upTo := int(c[l.session])
	if l.session == e.session {
		upTo = min(upTo, e.place-1)
	}
	covered := sort.Search(len(l.events), func(i int) bool { return t.events[l.events[i]].place > upTo })
	if covered == 0 {
		return none
	}
	return l.events[covered-1]
}

// leftBy returns the version that an event left, or none if there is no event.
func (t *trace) leftBy(i int) int {
	if i == none {
		return none
	}
	return t.events[i].leaves
}
