// Package random is the only source of randomness in a simulation. It uses integer arithmetic
// alone, so a seed gives the same draws on every platform and every version of Go.
package random

import "math/bits"

const golden = 0x9e3779b97f4a7c15

// Stream is a SplitMix64 sequence. Everything that draws has a stream of its own, so that
// removing one part of a scenario leaves the draws of the others as they were.
type Stream struct{ state uint64 }

// New returns the stream that belongs to seed and to the labels that say who draws from it.
func New(seed uint64, labels ...uint64) Stream {
	state := mix(seed + golden)
	for _, label := range labels {
		state = Hash(state, label)
	}
	return Stream{state}
}

// Hash combines two numbers into one that looks random.
func Hash(a, b uint64) uint64 { return mix(a ^ (b+1)*golden) }

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Below maps a random word to [0, n).
func Below(word, n uint64) uint64 {
	high, _ := bits.Mul64(word, n)
	return high
}

// Uint64 returns the next word of the stream.
func (s *Stream) Uint64() uint64 {
	s.state += golden
	return mix(s.state)
}

// IntN returns a number in [0, n). It panics unless n is positive.
func (s *Stream) IntN(n int) int {
	if n <= 0 {
		panic("random: IntN needs a positive bound")
	}
	return int(Below(s.Uint64(), uint64(n)))
}

// Happens returns true with the given chance.
func (s *Stream) Happens(chance Chance) bool { return chance.Hits(s.Uint64()) }

// Pick returns one of choices, which must not be empty.
func Pick[T any](s *Stream, choices []T) T { return choices[s.IntN(len(choices))] }
