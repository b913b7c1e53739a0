package weak

import (
	"slices"

	"github.com/simrun/simrun/check"
	"github.com/simrun/simrun/history"
)

// ending is what decides whether one key converged.
type ending struct {
	key            string
	writes, finals []*access
}

// eventual checks that the final reads of each key agree, on a value that was written.
func (r Registers) eventual(ops []history.Op, _ check.Options) check.Finding {
	accesses, finding := r.parse(ops)
	if finding.Verdict != check.OK {
		return finding
	}
	endings := endingsOf(accesses)
	if !slices.ContainsFunc(endings, func(e ending) bool { return e.finals != nil }) {
		return inconclusive(`the history has no answered final reads; after a quiet time, read each key at each node and mark those reads "final":true (a run makes them while it settles)`)
	}
	for i := range ops {
		if op := &ops[i]; op.Final && op.Result.Outcome != history.Succeeded && op.Result.Outcome != history.Failed {
			finding = inconclusive("%s's final %s had no answer, so a node may still differ", op.Who(), history.Describe(op.Input))
			break
		}
	}
	for _, e := range endings {
		switch found := e.judge(); {
		case found.Verdict == check.Violation:
			return found
		case finding.Verdict == check.OK:
			finding = found
		}
	}
	return finding
}

func endingsOf(accesses []access) []ending {
	var endings []ending
	keys := map[string]int{}
	for i := range accesses {
		a := &accesses[i]
		if !a.writes && !a.op.Final {
			continue
		}
		key := number(keys, a.found.key)
		if key == len(endings) {
			endings = append(endings, ending{key: a.found.key})
		}
		if e := &endings[key]; a.writes {
			e.writes = append(e.writes, a)
		} else {
			e.finals = append(e.finals, a)
		}
	}
	return endings
}

func (e *ending) judge() check.Finding {
	if e.finals == nil {
		return inconclusive("%s was written but has no final read; read each key at each node", e.key)
	}
	first, end := e.finals[0], 0
	for _, read := range e.finals {
		end = max(end, read.op.Return)
	}
	var acknowledged *access
	written := false
	for _, w := range e.writes {
		if w.op.Call > end {
			break
		}
		if w.op.Call > first.op.Call || !w.unknown && w.op.Return > first.op.Call {
			return inconclusive("%s's %s overlaps the final reads of %s; make them after a quiet time", w.op.Who(), history.Describe(w.op.Input), e.key)
		}
		if !w.unknown {
			acknowledged = w
		}
		written = written || w.stored == first.found
	}
	for _, read := range e.finals {
		if read.found != first.found {
			return violation([]*history.Op{read.op, first.op}, "the final reads of %s disagree: %s, but %s", e.key, first.sighting(), read.sighting())
		}
	}
	switch {
	case written:
	case first.found.value != nil:
		return fromNowhere(first)
	case acknowledged != nil:
		return violation([]*history.Op{first.op, acknowledged.op}, "every final read found %s=null, but %s's %s had finished%s",
			e.key, acknowledged.op.Who(), history.Describe(acknowledged.op.Input), check.At(acknowledged.op))
	}
	return passed
}
