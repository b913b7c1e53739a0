package spec

const chunkSize = 1024

// list grows in chunks, so that a long one is never copied to make it longer.
type list[T any] struct {
	chunks [][]T
	length int
}

func (l *list[T]) at(i int) *T { return &l.chunks[uint(i)/chunkSize][uint(i)%chunkSize] }

func (l *list[T]) add(item T) {
	if l.length%chunkSize == 0 {
		l.chunks = append(l.chunks, make([]T, 0, min(l.length, chunkSize))) // most lists stay short
	}
	last := &l.chunks[len(l.chunks)-1]
	*last = append(*last, item)
	l.length++
}
