package raft

// queue is first in, first out. It stays short, so shifting it costs less than allocating would.
type queue[T any] []T

func (q *queue[T]) push(item T) { *q = append(*q, item) }

func (q *queue[T]) pop() T {
	first := (*q)[0]
	*q = (*q)[:copy(*q, (*q)[1:])]
	return first
}
