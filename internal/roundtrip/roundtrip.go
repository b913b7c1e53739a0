// Package roundtrip tells whether requests come back from a scenario file as they went in. A type
// cannot always say: in a field of type any, int64(1) comes back as an int.
package roundtrip

import (
	"fmt"
	"reflect"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/scenarios"
	"github.com/simrun/simrun/sim"
)

// Check refuses steps of which a file would change an operation, and so not replay the run.
func Check(p *sim.Protocol, steps []sim.Step) error {
	for _, step := range steps {
		call, ok := step.Do.(sim.Call)
		if !ok {
			continue
		}
		read, err := scenarios.ParseStep(p, []byte(scenarios.FormatStep(step)))
		if again, _ := read.Do.(sim.Call); err != nil || !reflect.DeepEqual(again.Op, call.Op) {
			return fmt.Errorf("a file would change the operation %s, and so not replay; give its fields exact types in place of any, "+
				"its text valid UTF-8, and nil for what is empty", history.Describe(call.Op))
		}
	}
	return nil
}
