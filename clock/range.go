package clock

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/simrun/simrun/random"
)

// Longest bounds every duration in a scenario, so that sums of them cannot overflow.
const Longest = 1000 * time.Hour

// Range is the durations from Min to Max, both included. It is written as 1ms..5ms, or as one
// duration when the ends are equal.
type Range struct{ Min, Max time.Duration }

// Between returns the range from least to most.
func Between(least, most time.Duration) Range { return Range{least, most} }

// Exactly returns the range that holds only d.
func Exactly(d time.Duration) Range { return Range{d, d} }

// Draw returns a duration of the range, uniformly.
func (r Range) Draw(s *random.Stream) time.Duration { return r.At(s.Uint64()) }

// At returns the duration of the range that a random word stands for.
func (r Range) At(word uint64) time.Duration {
	return r.Min + Tick*time.Duration(random.Below(word, uint64(r.Max-r.Min)/uint64(Tick)+1))
}

// Validate reports a range that is backwards, negative or beyond Longest.
func (r Range) Validate() error {
	switch {
	case r.Min > r.Max:
		return fmt.Errorf("the range %v runs backwards; put the smaller end first", r)
	case r.Min < 0:
		return fmt.Errorf("%v is negative; the least is 0s", r)
	case r.Max > Longest:
		return fmt.Errorf("%v is too long; the limit is %s", r, Format(Longest))
	}
	return nil
}

func (r Range) String() string {
	if r.Min == r.Max {
		return Format(r.Min)
	}
	return Format(r.Min) + ".." + Format(r.Max)
}

// MarshalText writes the range as String does.
func (r Range) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads 1ms..5ms or a single duration.
func (r *Range) UnmarshalText(text []byte) error {
	least, most, isRange := strings.Cut(string(text), "..")
	if !isRange {
		most = least
	}
	var minErr, maxErr error
	r.Min, minErr = Parse(least)
	r.Max, maxErr = Parse(most)
	if minErr != nil || maxErr != nil {
		return fmt.Errorf("%q is not a duration or a range; write one such as 5ms or 1ms..5ms, with a unit on each end", text)
	}
	return r.Validate()
}

// Parse reads a duration such as 150ms, 1.5s or "2 s".
func Parse(text string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration; write a number and a unit, such as 500us, 150ms, 1.5s or 2m", text)
	}
	if d > Longest || d < -Longest {
		return 0, fmt.Errorf("%s is too long; the limit is %s", text, Format(Longest))
	}
	return d, nil
}

// Format writes d exactly, in ASCII and without empty units.
func Format(d time.Duration) string {
	if d != 0 && d%time.Hour == 0 {
		return strconv.FormatInt(int64(d/time.Hour), 10) + "h"
	}
	return strings.Replace(strings.Replace(d.String(), "µ", "u", 1), "m0s", "m", 1)
}

// Stamp writes an instant for a sentence, to the millisecond.
func Stamp(at time.Duration) string { return Format(at.Round(time.Millisecond)) }
