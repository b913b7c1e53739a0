package search

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/simrun/simrun/sim"
)

// DefaultSeeds is how many seeds a sweep runs unless told otherwise.
const DefaultSeeds = 1000

// Seeds is the seeds from First to Last or, if Shards is set, those of them whose remainder on
// division by Shards is Shard.
type Seeds struct {
	First  uint64 `json:"first"`
	Last   uint64 `json:"last"`
	Shard  uint64 `json:"shard"`
	Shards uint64 `json:"shards"`
}

// ParseSeed reads one seed.
func ParseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), 10, 64)
	if err != nil || seed > sim.MaxSeed {
		return 0, fmt.Errorf("%q is not a seed; write a whole number from 0 to %d", text, uint64(sim.MaxSeed))
	}
	return seed, nil
}

// ParseSeeds reads N (1 to N), A..B, or random, which is count seeds from a random start.
func ParseSeeds(text string, count uint64) (Seeds, error) {
	if strings.EqualFold(strings.TrimSpace(text), "random") {
		first := rand.Uint64N(sim.MaxSeed / 2)
		return Seeds{First: first, Last: min(first+count-1, sim.MaxSeed)}, nil
	}
	first, last, isRange := strings.Cut(text, "..")
	if !isRange {
		first, last = "1", first
	}
	from, fromErr := ParseSeed(first)
	to, toErr := ParseSeed(last)
	if fromErr != nil || toErr != nil || from > to {
		return Seeds{}, fmt.Errorf("%q names no seeds; write a count such as 1000, a rising range such as 500..900 (up to %d), or random", text, uint64(sim.MaxSeed))
	}
	return Seeds{First: from, Last: to}, nil
}

func (s Seeds) stride() uint64 { return max(s.Shards, 1) }

// at returns the seed with the given place, from 0.
func (s Seeds) at(place uint64) uint64 {
	n := s.stride()
	return s.First + (s.Shard+n-s.First%n)%n + place*n
}

// Count returns how many seeds there are.
func (s Seeds) Count() uint64 {
	if s.at(0) > s.Last {
		return 0
	}
	return (s.Last-s.at(0))/s.stride() + 1
}
