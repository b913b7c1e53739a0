//go:build unix

package main

import "math/bits"

// The wheel has one slot per microsecond, so it spans 8.192 ms.
const (
	wheelSlots = 1 << 13
	wheelMask  = wheelSlots - 1
	wheelWords = wheelSlots / 64
)

// wheel is a single-level timing wheel of slab indices. Items due in the same
// microsecond pop in insertion order, so the order equals that of a heap keyed
// by (time, sequence number). Two levels of bitmap find the next occupied slot.
type wheel struct {
	now     uint64
	summary [wheelWords / 64]uint64 // bit w is set when words[w] != 0
	words   [wheelWords]uint64      // bit s is set when slots[s] is occupied
	slots   [wheelSlots]struct{ head, tail uint32 }
	next    []uint32 // list links, by slab index
}

// push schedules id for time at, which must lie in [now, now+wheelSlots).
func (w *wheel) push(at uint64, id uint32) {
	if at-w.now >= wheelSlots {
		panic("wheel: time out of range")
	}
	s := at & wheelMask
	slot := &w.slots[s]
	if bit := uint64(1) << (s & 63); w.words[s>>6]&bit == 0 {
		w.words[s>>6] |= bit
		w.summary[s>>12] |= 1 << (s >> 6 & 63)
		slot.head = id
	} else {
		w.next[slot.tail] = id
	}
	slot.tail = id
}

// first returns the first occupied slot at or after now. The wheel must not be empty.
func (w *wheel) first() uint64 {
	s := w.now & wheelMask
	if m := w.words[s>>6] >> (s & 63); m != 0 {
		return s + uint64(bits.TrailingZeros64(m))
	}
	i := (s>>6 + 1) % wheelWords
	m := w.summary[i>>6] >> (i & 63)
	for m == 0 {
		i = ((i | 63) + 1) % wheelWords
		m = w.summary[i>>6]
	}
	i = (i + uint64(bits.TrailingZeros64(m))) % wheelWords
	return i<<6 + uint64(bits.TrailingZeros64(w.words[i]))
}

// pop removes the earliest item and advances now to its time.
func (w *wheel) pop() uint32 {
	s := w.first() & wheelMask
	w.now += (s - w.now) & wheelMask
	slot := &w.slots[s]
	id := slot.head
	if id != slot.tail {
		slot.head = w.next[id]
	} else if w.words[s>>6] &^= 1 << (s & 63); w.words[s>>6] == 0 {
		w.summary[s>>12] &^= 1 << (s >> 6 & 63)
	}
	return id
}
