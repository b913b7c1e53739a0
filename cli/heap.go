package cli

// heapFloor keeps the collector from running all the time on the tiny heap of a short run. Only the
// command sets it: a library must leave its host's collector alone.
const heapFloor = 96 << 20

// prepareHeap returns what must be kept alive for the floor to hold. It is never touched, so it
// takes no memory.
func prepareHeap() []byte {
	floor := make([]byte, heapFloor)
	preferHugePages(heapFloor + heapFloor/2)
	return floor
}
