package net_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/simrun/simrun/clock"
	"github.com/simrun/simrun/net"
	"github.com/simrun/simrun/random"
)

const (
	ms      = time.Millisecond
	samples = 100_000
)

var usual = clock.Between(ms, 5*ms)

func Example() {
	network := net.New(net.Config{Delay: clock.Exactly(2 * time.Millisecond)}, 1, 2, 0)
	var fate net.Fate
	network.Send(0, 1, 2, "", &fate)
	fmt.Println(fate.Arrival)
	// Output: 2ms
}

func send(n *net.Network, from, to net.NodeID, kind string, count int) []net.Fate {
	fates := make([]net.Fate, count)
	for i := range fates {
		n.Send(0, from, to, kind, &fates[i])
	}
	return fates
}

func share(fates []net.Fate, is func(net.Fate) bool) float64 {
	return float64(len(slices.DeleteFunc(slices.Clone(fates), func(f net.Fate) bool { return !is(f) }))) / float64(len(fates))
}

func lost(f net.Fate) bool { return f.Lost != net.NoCause }

func TestDelaysFillTheirRangeAndStayInIt(t *testing.T) {
	fates := send(net.New(net.Config{Delay: usual}, 1, 2, 0), 1, 2, "", samples)
	assert.Zero(t, share(fates, func(f net.Fate) bool { return lost(f) || f.Arrival < ms || f.Arrival > 5*ms }))
	assert.InDelta(t, 0.25, share(fates, func(f net.Fate) bool { return f.Arrival < 2*ms }), 0.01)
	assert.InDelta(t, 0.25, share(fates, func(f net.Fate) bool { return f.Arrival > 4*ms }), 0.01)
}

func TestLossAndDuplicationHappenAtTheirRatesUntilCalm(t *testing.T) {
	n := net.New(net.Config{Delay: usual, Loss: 10 * random.Percent, Duplicate: 20 * random.Percent}, 1, 2, 0)
	copied := func(f net.Fate) bool { return f.Duplicated != net.NoCause && f.CopyArrival > f.Arrival }
	fates := send(n, 1, 2, "", samples)
	assert.InDelta(t, 0.10, share(fates, lost), 0.005)
	assert.InDelta(t, 0.18, share(fates, copied), 0.005)
	n.Calm()
	fates = send(n, 1, 2, "", 1000)
	assert.Zero(t, share(fates, lost)+share(fates, copied))
}

func TestBurstsLoseRuns(t *testing.T) {
	fates := send(net.New(net.Config{Delay: usual, Burst: net.Burst{Chance: 10 * random.Percent, Length: 10}}, 1, 2, 0), 1, 2, "", samples)
	losses, runs := 0, 0
	for i := 1; i < len(fates); i++ {
		if lost(fates[i]) {
			if losses++; !lost(fates[i-1]) {
				runs++
			}
		}
	}
	assert.InDelta(t, 0.10, share(fates, lost), 0.01)
	assert.InDelta(t, 11, losses/runs, 1)
}

func TestTailsAreHeavyBoundedAndCanBeOnOneLink(t *testing.T) {
	tail := net.Tail{Chance: 10 * random.Percent, Delay: clock.Between(10*ms, 1280*ms)}
	n := net.New(net.Config{Delay: usual, Links: []net.LinkConfig{{From: 1, To: 2, Tail: tail}, {From: 2, To: 1, Delay: clock.Exactly(7 * ms)}}}, 1, 2, 0)
	fates := send(n, 1, 2, "", samples)
	over := func(d time.Duration) float64 { return share(fates, func(f net.Fate) bool { return f.Arrival > d }) }
	assert.InDelta(t, 0.10, over(5*ms), 0.005)
	assert.InDelta(t, 0.10/7, over(640*ms), 0.002)
	assert.Zero(t, over(1280*ms))
	assert.Zero(t, share(send(n, 2, 1, "", 1000), func(f net.Fate) bool { return f.Arrival != 7*ms }))
}

func TestOnlyFIFOLinksKeepOrder(t *testing.T) {
	for _, fifo := range []bool{true, false} {
		fates := send(net.New(net.Config{Delay: usual, FIFO: fifo}, 1, 2, 0), 1, 2, "", 100)
		assert.Equal(t, fifo, slices.IsSortedFunc(fates, func(a, b net.Fate) int { return int(a.Arrival - b.Arrival) }))
	}
}

func TestCutsAreOneWayAndAddUp(t *testing.T) {
	n := net.New(net.Config{Delay: usual}, 1, 2, 0)
	n.Cut(1, 2)
	n.Cut(1, 2)
	n.Mend(1, 2)
	assert.Equal(t, net.ByCut, send(n, 1, 2, "", 1)[0].Lost)
	assert.Equal(t, net.NoCause, send(n, 2, 1, "", 1)[0].Lost)
	whole, _ := n.Arrive(1, 2, 1)
	assert.False(t, whole)
	n.Mend(1, 2)
	assert.Equal(t, net.NoCause, send(n, 1, 2, "", 1)[0].Lost)
}

func TestLossAndOtherNodesLeaveDelaysAlone(t *testing.T) {
	calm := send(net.New(net.Config{Delay: usual}, 7, 2, 1), -1, 2, "", 500)
	lossy := send(net.New(net.Config{Delay: usual, Loss: 30 * random.Percent}, 7, 5, 3), -1, 2, "", 500)
	for i, fate := range lossy {
		if !lost(fate) {
			assert.Equal(t, calm[i], fate)
		}
	}
}

func TestRulesAreNarrowed(t *testing.T) {
	dropped := func(rule net.Rule, kind string) (numbers []uint32) {
		n := net.New(net.Config{Delay: usual}, 1, 2, 0)
		rule.From, rule.To = []net.NodeID{1}, []net.NodeID{2}
		n.Add(&rule)
		for _, fate := range slices.Concat(send(n, 2, 1, kind, 4), send(n, 1, 2, kind, 4)) {
			if lost(fate) {
				numbers = append(numbers, fate.Number)
			}
		}
		return numbers
	}
	assert.Equal(t, []uint32{1, 2, 3, 4}, dropped(net.Rule{Kind: "Vote"}, "Vote"))
	assert.Empty(t, dropped(net.Rule{Kind: "Vote"}, "Append"))
	assert.Equal(t, []uint32{1, 2}, dropped(net.Rule{Count: 2}, ""))
	assert.Equal(t, []uint32{3}, dropped(net.Rule{Nth: 3}, ""))
}

func TestOnAFIFOLinkNothingPassesAHeldMessage(t *testing.T) {
	n := net.New(net.Config{Delay: usual, FIFO: true}, 1, 2, 0)
	rule := &net.Rule{Effect: net.Hold, From: []net.NodeID{1}, To: []net.NodeID{2}, Kind: "Vote"}
	n.Add(rule)
	assert.False(t, send(n, 1, 2, "Append", 1)[0].Held())
	assert.True(t, send(n, 1, 2, "Vote", 1)[0].Held())
	assert.True(t, send(n, 1, 2, "Append", 1)[0].Held())
	n.Remove(rule)
	assert.False(t, send(n, 1, 2, "Vote", 1)[0].Held())
}
