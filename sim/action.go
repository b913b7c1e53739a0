package sim

import (
	"time"

	"github.com/simrun/simrun/clock"
	"github.com/simrun/simrun/random"
)

// Action is what a [Step] does. The types in this file are all the actions there are.
type Action interface {
	// Retarget returns the action with each of its targets replaced by change.
	Retarget(change func(Target) Target) Action
	// apply reports whether the action found a target.
	apply(f *firing) bool
}

type (
	// Crash stops nodes at once. Memory and timers are gone, and so may be unsynced writes. The
	// rest of a running handler has no effect.
	Crash Targets
	// Restart boots nodes again, crashing them first if they are up.
	Restart Targets
	// Pause makes nodes handle nothing while their clocks run on. Messages and timers queue.
	Pause Targets
	// Resume ends the pauses of nodes.
	Resume Targets
	// Wipe erases nodes' disks. A node that is up restarts.
	Wipe Targets
	// Stall keeps nodes' syncs from ending.
	Stall Targets
	// Isolate cuts each node off from all other nodes, but not from clients.
	Isolate Targets

	// Partition lets only those who share a group talk. A node in two groups bridges them. Unlisted
	// nodes form one more group; unlisted clients reach everyone.
	Partition []Targets
	// Cut breaks links in one direction.
	Cut struct{ From, To Targets }
	// Heal undoes every step that acts on the network.
	Heal struct{}

	// Drop loses messages.
	Drop Traffic
	// Duplicate delivers messages twice.
	Duplicate Traffic
	// Hold keeps messages until the step is undone.
	Hold Traffic
	// Slow gives messages another Delay.
	Slow Traffic

	// SlowDisk changes how long nodes' syncs take.
	SlowDisk struct {
		Node Targets
		Sync clock.Range
	}
	// Clock changes the Rate of nodes' clocks, or makes their wall clocks Jump, or both.
	Clock struct {
		Node Targets
		Rate clock.Rate
		Jump time.Duration
	}
	// Fire makes nodes' running timers of this name go off now.
	Fire struct {
		Node  Targets
		Timer string
	}
	// Act gives nodes one of their protocol's commands.
	Act struct {
		Node   Targets
		Action string
		Arg    string
	}
	// Call has a client make a request, once it is done with earlier ones.
	Call struct {
		Client  NodeID
		Op      any
		Via     Target // if set, the request is sent once, to this node
		Expect  string // "ok", "fail" or "unknown", if set
		Returns *any   // the value expected, if set
	}
)

// Traffic picks out messages. An empty From or To is anyone; other zero fields do not narrow it.
type Traffic struct {
	From, To Targets
	Type     string
	Count    int           // only the first so many
	Nth      int           // only the message with this number on its link
	Chance   random.Chance // only this share of them
	Delay    clock.Range   // for Slow; for Duplicate, how late the copy is
}

func retarget[T ~[]Target](targets T, change func(Target) Target) T {
	var changed T
	for _, target := range targets {
		changed = append(changed, change(target))
	}
	return changed
}

func (t Traffic) retarget(change func(Target) Target) Traffic {
	t.From, t.To = retarget(t.From, change), retarget(t.To, change)
	return t
}

// Retarget implements [Action].
func (a Crash) Retarget(change func(Target) Target) Action { return retarget(a, change) }

// Retarget implements [Action].
func (a Restart) Retarget(change func(Target) Target) Action { return retarget(a, change) }

// Retarget implements [Action].
func (a Pause) Retarget(change func(Target) Target) Action { return retarget(a, change) }

// Retarget implements [Action].
func (a Resume) Retarget(change func(Target) Target) Action { return retarget(a, change) }

// Retarget implements [Action].
func (a Wipe) Retarget(change func(Target) Target) Action { return retarget(a, change) }

// Retarget implements [Action].
func (a Stall) Retarget(change func(Target) Target) Action { return retarget(a, change) }

// Retarget implements [Action].
func (a Isolate) Retarget(change func(Target) Target) Action { return retarget(a, change) }

// Retarget implements [Action].
func (a Partition) Retarget(change func(Target) Target) Action {
	var changed Partition
	for _, group := range a {
		changed = append(changed, retarget(group, change))
	}
	return changed
}

// Retarget implements [Action].
func (a Cut) Retarget(change func(Target) Target) Action {
	return Cut{retarget(a.From, change), retarget(a.To, change)}
}

// Retarget implements [Action].
func (a Heal) Retarget(func(Target) Target) Action { return a }

// Retarget implements [Action].
func (a Drop) Retarget(change func(Target) Target) Action { return Drop(Traffic(a).retarget(change)) }

// Retarget implements [Action].
func (a Duplicate) Retarget(change func(Target) Target) Action {
	return Duplicate(Traffic(a).retarget(change))
}

// Retarget implements [Action].
func (a Hold) Retarget(change func(Target) Target) Action { return Hold(Traffic(a).retarget(change)) }

// Retarget implements [Action].
func (a Slow) Retarget(change func(Target) Target) Action { return Slow(Traffic(a).retarget(change)) }

// Retarget implements [Action].
func (a SlowDisk) Retarget(change func(Target) Target) Action {
	a.Node = retarget(a.Node, change)
	return a
}

// Retarget implements [Action].
func (a Clock) Retarget(change func(Target) Target) Action {
	a.Node = retarget(a.Node, change)
	return a
}

// Retarget implements [Action].
func (a Fire) Retarget(change func(Target) Target) Action {
	a.Node = retarget(a.Node, change)
	return a
}

// Retarget implements [Action].
func (a Act) Retarget(change func(Target) Target) Action {
	a.Node = retarget(a.Node, change)
	return a
}

// Retarget implements [Action].
func (a Call) Retarget(change func(Target) Target) Action {
	if a.Via != "" {
		a.Via = change(a.Via)
	}
	return a
}
