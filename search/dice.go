package search

import (
	"slices"
	"time"

	"github.com/simrun/simrun/clock"
)

// dice are the kinds of choice that the generator makes. Each gives its simplest answer for 0.
type dice struct{ Source }

func pick[T any](source interface{ IntN(int) int }, choices ...T) T {
	return choices[source.IntN(len(choices))]
}

func (d dice) percent(chance int) bool { return d.IntN(100) >= 100-chance }

// upTo returns a number from 1 to most.
func (d dice) upTo(most int) int { return 1 + d.IntN(most) }

// between returns a round duration: a multiple of the largest power of ten that leaves about a
// hundred choices or more.
func (d dice) between(least, most time.Duration) time.Duration {
	grain := clock.Tick
	for (most-least)/(10*grain) >= 100 {
		grain *= 10
	}
	return (least + grain*time.Duration(d.IntN(int((most-least)/grain)+1))).Truncate(grain)
}

// some returns count of the choices, in their own order.
func some[T any](d dice, choices []T, count int) []T {
	left := slices.Clone(choices)
	for len(left) > count {
		i := len(left) - 1 - d.IntN(len(left))
		left = slices.Delete(left, i, i+1)
	}
	return left
}
