package weak

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simrun/simrun/check"
	"github.com/simrun/simrun/history"
)

const (
	mostListed     = 40 // a longer proof is not worth reading
	explainBudgets = 4  // what an explanation may cost
	stepsPerLink   = 8  // for each access
)

var passed = check.Finding{Verdict: check.OK}

func inconclusive(format string, args ...any) check.Finding {
	return check.Finding{Verdict: check.Inconclusive, Message: fmt.Sprintf(format, args...)}
}

func violation(atFault []*history.Op, format string, args ...any) check.Finding {
	finding := check.Finding{Verdict: check.Violation, Message: fmt.Sprintf(format, args...)}
	for _, op := range atFault {
		finding.AtFault = append(finding.AtFault, op.Call)
	}
	return finding
}

func fromNowhere(a *access) check.Finding {
	return violation([]*history.Op{a.op}, "%s, but nobody had written that value", a.sighting())
}

func (m model) explain(t *trace, found *fault, options check.Options) check.Finding {
	if !options.Terse {
		t, found = m.narrow(t, found, options)
	}
	culprit, complaint := &t.accesses[found.read], m.complaint
	if found.circular {
		complaint = "a value that was written only in consequence of that read"
	}
	atFault := []*history.Op{culprit.op}
	if options.Terse || len(t.accesses) > mostListed {
		return violation(atFault, "%s, %s", culprit.sighting(), complaint)
	}
	for _, a := range t.accesses {
		if a.op != culprit.op {
			atFault = append(atFault, a.op)
		}
	}
	return violation(atFault, "%s, %s: %s", culprit.sighting(), complaint, t.story())
}

// narrow drops operations, in ever smaller stretches and the latest first, for as long as what is
// left breaks the model. Dropping can only make a history legal, so what remains is a true proof.
func (m model) narrow(t *trace, found *fault, options check.Options) (*trace, *fault) {
	total := newBudget(options, len(t.accesses))
	total.limit = max(total.limit, total.limit*explainBudgets)
	for size := (len(t.accesses) + 1) / 2; ; size = (size + 1) / 2 {
		before := len(t.accesses)
		for end := before; end > 0; end = min(end-size, len(t.accesses)) {
			part := link(slices.Concat(t.accesses[:max(0, end-size)], t.accesses[end:]))
			b := newBudget(options, len(part.accesses))
			if still := m.refute(part, b); still != nil {
				t, found = part, still
			}
			if !total.spend(b.used+stepsPerLink*len(part.accesses)) || b.stopped {
				return t, found
			}
		}
		if size == 1 && len(t.accesses) == before {
			return t, found
		}
	}
}

// story tells what each session did: "c1 put x=1, then read y=null; c2 put y=1, then ...".
func (t *trace) story() string {
	var told []string
	for _, session := range t.sessions {
		var deeds []string
		for _, i := range session {
			deeds = append(deeds, t.accesses[i].deed())
		}
		told = append(told, t.name(t.accesses[session[0]].op)+" "+strings.Join(deeds, ", then "))
	}
	return strings.Join(told, "; ")
}

// name tells apart the sessions of one client.
func (t *trace) name(op *history.Op) string {
	if slices.ContainsFunc(t.accesses, func(a access) bool { return a.op.Who() == op.Who() && a.op.Process != op.Process }) {
		return fmt.Sprintf("%s (process %d)", op.Who(), op.Process)
	}
	return op.Who()
}

func (a *access) deed() string {
	switch {
	case a.op.Result.Outcome == history.Failed:
		return fmt.Sprintf("saw %v in a failed cas", a.found)
	case !a.writes:
		return fmt.Sprintf("read %v", a.found)
	case a.unknown:
		return "sent " + history.Describe(a.op.Input)
	case a.swaps:
		return "did " + history.Describe(a.op.Input)
	}
	return fmt.Sprintf("put %v", a.stored)
}

// sighting says who found what, and when.
func (a *access) sighting() string {
	if a.swaps {
		return fmt.Sprintf("%s's %s found %s%s", a.op.Who(), history.Describe(a.op.Input), history.Show(a.found.value), check.At(a.op))
	}
	return fmt.Sprintf("%s read %v%s", a.op.Who(), a.found, check.At(a.op))
}

func (c cell) String() string {
	if c.key == "" {
		return history.Show(c.value)
	}
	return c.key + "=" + history.Show(c.value)
}
