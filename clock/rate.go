package clock

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Rate is the speed of a clock, or the ratio of two speeds, in parts per million. It is written
// as a decimal: 1.1 is ten percent fast.
type Rate int64

// The rate of true time, and the limits of any other.
const (
	Exact   Rate = 1_000_000
	Slowest Rate = Exact / 100
	Fastest Rate = Exact * 100
)

// Divide returns d/r, rounded down: how much true time d lasts on a clock of this rate.
func (r Rate) Divide(d time.Duration) time.Duration { return scale(d, Exact, r) }

func (r Rate) String() string { return strconv.FormatFloat(float64(r)/float64(Exact), 'f', -1, 64) }

// MarshalText writes the rate as a decimal.
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a decimal between Slowest and Fastest.
func (r *Rate) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	parts := math.Round(value * float64(Exact))
	if err != nil || !(parts >= float64(Slowest) && parts <= float64(Fastest)) {
		return fmt.Errorf("%q is not a clock ratio; write a number from %v to %v, such as 1.1 for ten percent fast", text, Slowest, Fastest)
	}
	*r = Rate(parts)
	return nil
}
