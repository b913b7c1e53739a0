package random

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Chance is a probability in parts per million. It is written as 5% or 0.05.
type Chance int64

// Units of Chance.
const (
	Percent Chance = 10_000
	Always  Chance = 100 * Percent
)

// Hits reports whether a random word falls within the chance.
func (c Chance) Hits(word uint64) bool { return Below(word, uint64(Always)) < uint64(c) }

func (c Chance) String() string {
	return strconv.FormatFloat(float64(c)/float64(Percent), 'f', -1, 64) + "%"
}

// MarshalText writes the chance as a percentage.
func (c Chance) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a percentage or a fraction of one.
func (c *Chance) UnmarshalText(text []byte) error {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")
	unit := Always
	if isPercent {
		unit = Percent
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	parts := math.Round(value * float64(unit))
	if err != nil || !(parts >= 0 && parts <= float64(Always)) {
		return fmt.Errorf("%q is not a chance; write a percentage up to 100%%, such as 5%%, or a fraction such as 0.05", text)
	}
	if parts == 0 && value != 0 {
		return fmt.Errorf("%q is too small a chance; the least is %v", text, Chance(1))
	}
	*c = Chance(parts)
	return nil
}
