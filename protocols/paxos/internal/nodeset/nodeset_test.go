package nodeset_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simrun/simrun/protocols/paxos/internal/nodeset"
	"github.com/simrun/simrun/random"
	"github.com/simrun/simrun/sim"
)

func TestSetAgreesWithAMap(t *testing.T) {
	var set nodeset.Set
	oracle, stream := map[sim.NodeID]bool{}, random.New(1)
	for range 4 * sim.MaxNodes {
		id := sim.NodeID(1 + stream.IntN(sim.MaxNodes))
		assert.Equal(t, oracle[id], set.Has(id))
		set.Add(id)
		oracle[id] = true
		assert.Equal(t, len(oracle), set.Len())
	}
	assert.Equal(t, slices.Sorted(maps.Keys(oracle)), set.List())
}

func Example() {
	var voters nodeset.Set
	voters.Add(3)
	voters.Add(1)
	voters.Add(3)
	fmt.Println(voters.Len(), voters.List())
	// Output: 2 [n1 n3]
}
