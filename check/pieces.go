package check

import (
	"iter"

	"github.com/simrun/simrun/history"
)

// leastPiece trades Porcupine's cost per call against its cost per operation, which grows with
// the length of the piece.
const leastPiece = 28

// piece is a stretch of one key's history that can be judged alone.
type piece[S comparable] struct {
	start  S
	anchor *history.Op // the operation that revealed start, unless that is the initial state
	ops    []*history.Op
}

// pieces cuts after an operation that overlaps no other and reveals the state. Every order must
// put all earlier operations before it and all later ones after it, so nothing is lost.
func (m *Model[S]) pieces(ops []*history.Op) iter.Seq[piece[S]] {
	return func(yield func(piece[S]) bool) {
		current := piece[S]{start: m.Initial}
		first, lastReturn := 0, 0
		for i, op := range ops {
			alone := lastReturn < op.Call && i+1 < len(ops) && op.Return < ops[i+1].Call
			lastReturn = max(lastReturn, op.Return)
			if !alone || i+1-first < leastPiece || m.Reveals == nil || op.Result.Outcome == history.Unknown {
				continue
			}
			state, revealed := m.Reveals(op)
			if !revealed {
				continue
			}
			current.ops = ops[first : i+1]
			if !yield(current) {
				return
			}
			current, first = piece[S]{start: state, anchor: op}, i+1
		}
		if current.ops = ops[first:]; len(current.ops) > 0 {
			yield(current)
		}
	}
}
