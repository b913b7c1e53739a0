package replica

import (
	"fmt"
	"strings"

	"github.com/simrun/simrun/sim"
)

// vector is a version vector: for each node, n1 first, how many of the writes that it accepted.
// Missing entries are 0. A vector never changes, so messages and tokens can share it.
type vector []int

func (v vector) of(node sim.NodeID) int {
	if int(node) > len(v) {
		return 0
	}
	return v[node-1]
}

// covers reports whether v includes every write that other does.
func (v vector) covers(other vector) bool {
	for i, count := range other {
		if v.of(sim.NodeID(i+1)) < count {
			return false
		}
	}
	return true
}

// with returns a vector that also includes a write and all that it depends on.
func (v vector) with(w *write) vector {
	joined := make(vector, max(len(v), len(w.After), int(w.Origin)))
	copy(joined, v)
	for i, count := range w.After {
		joined[i] = max(joined[i], count)
	}
	joined[w.Origin-1] = max(joined[w.Origin-1], w.Number)
	return joined
}

func (v vector) String() string {
	var entries []string
	for i, count := range v {
		if count > 0 {
			entries = append(entries, fmt.Sprintf("%v:%d", sim.NodeID(i+1), count))
		}
	}
	return "[" + strings.Join(entries, " ") + "]"
}
