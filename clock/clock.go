// Package clock models time. Virtual time is a [time.Duration] since the start of the run. No
// node can read it: each has a [Clock] of its own, which may run fast or slow.
package clock

import (
	"math/bits"
	"time"
)

// Tick is the grain of every drawn delay and of every timer, which keeps traces readable.
const Tick = time.Microsecond

// Clock is one node's pair of clocks. The monotonic one only moves forward, at the clock's rate.
// The wall clock runs at the same rate and can also jump. The zero value keeps true time.
type Clock struct {
	skew    Rate          // the rate less Exact, so that the zero value is exact
	since   time.Duration // when the rate last changed, in virtual time
	reading time.Duration // what the monotonic clock read then
	jumped  time.Duration
}

// Monotonic returns what the monotonic clock reads at virtual time now.
func (c *Clock) Monotonic(now time.Duration) time.Duration {
	if c.skew == 0 {
		return c.reading + now - c.since
	}
	return c.reading + scale(now-c.since, c.Rate(), Exact)
}

// Wall returns what the wall clock reads at virtual time now.
func (c *Clock) Wall(now time.Duration) time.Duration { return c.Monotonic(now) + c.jumped }

// When returns the virtual time, no earlier than now, at which the monotonic clock will have
// reached reading if its rate stays as it is.
func (c *Clock) When(now, reading time.Duration) time.Duration {
	wait := reading - c.Monotonic(now)
	if wait <= 0 {
		return now
	}
	if c.skew != 0 {
		wait = scale(wait, Exact, c.Rate()) + 1
	}
	return now + (wait+Tick-1)/Tick*Tick
}

// Rate returns how fast the clock runs.
func (c *Clock) Rate() Rate { return Exact + c.skew }

// SetRate changes the rate from virtual time now on. The readings do not jump.
func (c *Clock) SetRate(now time.Duration, rate Rate) {
	c.reading, c.since, c.skew = c.Monotonic(now), now, rate-Exact
}

// Jump moves the wall clock, forward or back.
func (c *Clock) Jump(by time.Duration) { c.jumped += by }

// scale returns d*times/over, rounded down, without overflowing on the way.
func scale(d time.Duration, times, over Rate) time.Duration {
	high, low := bits.Mul64(uint64(d), uint64(times))
	quotient, _ := bits.Div64(high, low, uint64(over))
	return time.Duration(quotient)
}
