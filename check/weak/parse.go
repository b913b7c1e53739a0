package weak

import (
	"github.com/simrun/simrun/check"
	"github.com/simrun/simrun/history"
)

// cell is a key with a value in it.
type cell struct {
	key   string
	value any
}

// access is an operation that read a key, wrote it, or did both at once.
type access struct {
	op            *history.Op
	reads, writes bool
	swaps         bool // it was asked to do both
	found, stored cell // both have the key
	unknown       bool // it had no answer, so it may not have happened
	writers       int  // how many operations of the whole history may have written what it found
}

// parse drops the operations that say nothing: those aborted, and reads with no answer.
func (r Registers) parse(ops []history.Op) ([]access, check.Finding) {
	accesses := make([]access, 0, len(ops))
	writers := map[cell]int{}
	for i := range ops {
		op := &ops[i]
		request, known := r.Translate(op.Input)
		switch outcome := op.Result.Outcome; {
		case outcome == history.Aborted, known && request.Kind == Read && outcome == history.Unknown:
			continue
		case !known || !plain(request.From) || !plain(request.To) || !plain(op.Result.Value):
			return nil, inconclusive("this model judges only get, put and cas of whole numbers and strings, not %s", check.Mention(op))
		case outcome == history.Failed && (request.Kind != Swap || op.Result.Value == request.From):
			return nil, violation([]*history.Op{op}, "no value of the key explains %s", check.Mention(op))
		}
		a := accessOf(op, request)
		if a.writes {
			writers[a.stored]++
		}
		accesses = append(accesses, a)
	}
	for i := range accesses {
		if a := &accesses[i]; a.reads {
			a.writers = writers[a.found]
		}
	}
	return accesses, passed
}

func accessOf(op *history.Op, request Request) access {
	a := access{
		op: op, reads: request.Kind != Write, writes: request.Kind != Read, swaps: request.Kind == Swap,
		found: cell{request.Key, request.From}, stored: cell{request.Key, request.To}, unknown: op.Result.Outcome == history.Unknown,
	}
	if request.Kind == Read || op.Result.Outcome == history.Failed {
		a.writes, a.found.value = false, op.Result.Value
	}
	return a
}

func plain(value any) bool {
	switch value.(type) {
	case nil, int, string:
		return true
	}
	return false
}

// checkSessions makes sure that each process has an order of its own.
func checkSessions(accesses []access) check.Finding {
	latest := map[int]*access{}
	for i := range accesses {
		a := &accesses[i]
		if before := latest[a.op.Process]; before != nil && (before.unknown || before.op.Return > a.op.Call) {
			return inconclusive("process %d began %s while its %s had no answer, so the two have no order; give the later one a fresh process",
				a.op.Process, history.Describe(a.op.Input), history.Describe(before.op.Input))
		}
		latest[a.op.Process] = a
	}
	return passed
}

func checkValuesWereWritten(accesses []access) check.Finding {
	for i := range accesses {
		if a := &accesses[i]; a.reads && !a.unknown && a.writers == 0 && a.found.value != nil {
			return fromNowhere(a)
		}
	}
	return passed
}
