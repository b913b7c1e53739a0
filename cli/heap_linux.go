package cli

import (
	"runtime"
	"syscall"
)

// preferHugePages has the start of the heap backed by huge pages, where the kernel offers them on
// request. A run allocates its way through fresh memory, and faulting that in 4 kB at a time
// is a sixth of its cost. The advice outlives the slice, whose addresses the heap then reuses.
func preferHugePages(size int) {
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
