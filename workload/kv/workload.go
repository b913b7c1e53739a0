package kv

import (
	"slices"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/sim"
)

// lookBack bounds the search for a value that a compare-and-set might find.
const lookBack = 64

// Workload draws gets, puts and compare-and-sets. Every value written is unique, so a read names
// the write that it saw.
var Workload = &sim.Workload{
	Operations: []sim.Operation{
		sim.Op("read a key", 2, func(d *sim.Draw) Get { return Get{d.Key()} }),
		sim.Op("set a key to a value", 2, func(d *sim.Draw) Put { return Put{d.Key(), d.Unique()} }),
		sim.Op("set a key if it holds the value expected", 1, drawCAS),
	},
	Model:  Model,
	Probes: probes,
}

// drawCAS expects the latest value that any client has seen, so that it often succeeds.
func drawCAS(d *sim.Draw) CAS {
	cas := CAS{Key: d.Key(), To: d.Unique()}
	for i := len(d.History) - 1; i >= max(0, len(d.History)-lookBack); i-- {
		if op := &d.History[i]; op.Result.Outcome != history.Unknown && KeyOf(op.Input) == cas.Key {
			cas.From, _ = reveals(op)
			break
		}
	}
	return cas
}

// probes reads before it writes, since the write would hide a lost update.
func probes(d *sim.Draw) []sim.Probe {
	keys := usedKeys(d)
	var list []sim.Probe
	for _, key := range keys {
		list = append(list, sim.Probe{Op: Get{key}})
	}
	return append(list, sim.Probe{Op: Put{keys[0], d.Unique()}})
}

// mostProbed keeps the final reads well within the time allowed for settling.
const mostProbed = 16

// usedKeys returns the keys most recently used, and at least one.
func usedKeys(d *sim.Draw) []string {
	var keys []string
	for i := len(d.History) - 1; i >= 0 && len(keys) < mostProbed; i-- {
		if key := KeyOf(d.History[i].Input); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	if keys == nil {
		return d.Keys()[:1]
	}
	slices.Sort(keys)
	return keys
}
