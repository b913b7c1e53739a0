package raft

// queue is first in, first out. It stays short, so shifting it costs less than allocating would.
type queue[T any] []T

func (q *queue[T]) push(item T) { *q = append(*q, item) }

func (q *queue[T]) pop() T {
	items := *q
	first := items[0]
	for i := 1; i < len(items); i++ {
		items[i-1] = items[i]
	}
	*q = items[:len(items)-1]
	return first
}
