package paxos

import (
	"errors"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/simrun/simrun/check"
	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// Propose asks [Protocol] to choose a value. It is a compare-and-set from null: one request
// succeeds, and every other fails and says which value was chosen, even if that equals its own.
type Propose struct{ Value kv.Value }

func (p Propose) String() string { return "propose " + history.Show(p.Value) }

// Record implements [history.Recorder].
func (p Propose) Record(r history.Result) history.Line { return p.asCAS().Record(r) }

// Validate refuses a scripted proposal with no plain value.
func (p Propose) Validate(*sim.Config) error {
	if p.Value == nil {
		return errors.New("a proposal needs a value, such as {value: 1}")
	}
	return kv.ValidateValue(p.Value)
}

func (p Propose) asCAS() kv.CAS { return kv.CAS{Key: "decree", To: p.Value} }

var workload = &sim.Workload{
	Operations: []sim.Operation{
		sim.Op("ask for a value to be chosen; fails with the chosen value if another request won", 1,
			func(d *sim.Draw) Propose { return Propose{d.Unique()} }),
	},
	Model: register{},
}

// register judges proposals by the key-value model, as the compare-and-sets that they are.
type register struct{}

// Linearizable implements [check.Checker].
func (register) Linearizable(ops []history.Op, options check.Options) check.Finding {
	return kv.Model.Linearizable(asCASes(ops), options)
}

// Porcupine is as [check.Model.Porcupine].
func (register) Porcupine(ops []history.Op) (porcupine.Model, []porcupine.Operation) {
	return kv.Model.Porcupine(asCASes(ops))
}

func asCASes(ops []history.Op) []history.Op {
	ops = slices.Clone(ops)
	for i := range ops {
		ops[i].Input = ops[i].Input.(Propose).asCAS()
	}
	return ops
}
