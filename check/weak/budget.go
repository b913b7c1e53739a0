package weak

import (
	"cmp"

	"github.com/simrun/simrun/check"
)

const (
	stepsPerPulse = 1 << 16
	// These models cannot cut a history into pieces, so a long one gets a budget for each stretch.
	// A step may store a word or two, so the number of budgets is what bounds memory.
	opsPerBudget = 5000
	mostBudgets  = 12
)

// budget counts work in steps, so that no verdict depends on the speed of the machine.
type budget struct {
	limit, used int
	pulse       func() bool
	pulseAt     int
	stopped     bool
}

func newBudget(options check.Options, ops int) *budget {
	each := cmp.Or(options.Budget, check.DefaultBudget)
	return &budget{limit: max(each, each*min(1+ops/opsPerBudget, mostBudgets)), pulse: options.Pulse, pulseAt: stepsPerPulse}
}

// spend reports whether the work may go on.
func (b *budget) spend(steps int) bool {
	if b.used += steps; b.used >= b.pulseAt && b.pulse != nil {
		b.pulseAt = b.used + stepsPerPulse
		b.stopped = b.stopped || !b.pulse()
	}
	return !b.spent()
}

// withHalf does work that may be cut short, and keeps half of the budget for what comes after.
func (b *budget) withHalf(work func()) {
	kept := b.limit / 2
	b.limit -= kept
	work()
	b.used, b.limit = min(b.used, b.limit), b.limit+kept
}

func (b *budget) spent() bool { return b.stopped || b.used > b.limit }

func (b *budget) gaveUp(t *trace) check.Finding {
	if b.stopped {
		return inconclusive("the check was interrupted")
	}
	advice := "use fewer clients or operations"
	if t.repeated != nil {
		advice = "write each value once, or " + advice
	}
	return inconclusive("the checker spent its budget of %d steps on %d operations of %d processes; %s",
		b.limit, len(t.accesses), len(t.sessions), advice)
}
