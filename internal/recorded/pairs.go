package recorded

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/simrun/simrun/clock"
	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/sim"
)

// call is what the entries of one operation say, before a model has given it a meaning.
type call struct {
	f          string
	key, value any
	ended      any // the value of the completion
	line       int
	endLine    int
}

// pairing matches each completion with its process's open call.
type pairing struct {
	ops      []history.Op // each with a *call as its input
	open     map[any]int
	sessions map[any]int
	count    int // of sessions
	position int
	origin   int64 // of time
	words    map[string]string

	latest    int64 // time so far
	backwards int   // the first line whose time is before that
}

func readPairs(r io.Reader, pulse func() bool) (*pairing, error) {
	if err := refuseEarly(r); err != nil {
		return nil, err
	}
	split := newSplitter(r)
	p := &pairing{open: map[any]int{}, sessions: map[any]int{}, words: map[string]string{}}
	var e entry
	var scratch fields
	for entries := 0; pulse == nil || pulse(); entries++ {
		text, line, err := split.next()
		switch {
		case errors.Is(err, io.EOF) && entries == 0:
			return nil, errors.New("the history is empty, so there is nothing to check")
		case errors.Is(err, io.EOF):
			return p, nil
		case err != nil:
			return nil, err
		}
		ofClient, err := e.parse(text, line, &scratch)
		if err == nil && ofClient {
			err = p.add(&e)
		}
		if err != nil {
			return nil, &lineError{line, err}
		}
	}
	return nil, sim.ErrInterrupted
}

// shared keeps one copy of a word that comes a million times.
func (p *pairing) shared(text string) string {
	if known, ok := p.words[text]; ok {
		return known
	}
	p.words[text] = text
	return text
}

func (p *pairing) add(e *entry) error {
	if p.position++; p.position == 1 && time.Duration(e.time) > clock.Longest {
		p.origin = e.time // these are dates, and a time since the start reads better
	}
	at := time.Duration(max(0, e.time-p.origin))
	if e.time > 0 && e.time < p.latest && p.backwards == 0 {
		p.backwards = e.line
	}
	p.latest = max(p.latest, e.time)
	place, isOpen := p.open[e.process]
	if e.kind != "invoke" {
		if !isOpen {
			return fmt.Errorf("process %v completes a %s that it has not invoked; entries must be in real-time order, each completion after its invoke", e.process, e.f)
		}
		return p.complete(&p.ops[place], e, at)
	}
	if isOpen {
		return fmt.Errorf("process %v invokes a %s while its operation of line %d is open; a process does one thing at a time, so complete that one, with info if it had no answer",
			e.process, e.f, p.ops[place].Input.(*call).line)
	}
	if _, known := p.sessions[e.process]; !known {
		p.count++
		p.sessions[e.process] = p.count
	}
	if e.client == "" {
		e.client = fmt.Sprint("p", e.process)
	}
	if len(p.ops) == cap(p.ops) {
		p.ops = slices.Grow(p.ops, len(p.ops)) // append would grow a long list in many small steps
	}
	p.open[e.process] = len(p.ops)
	p.ops = append(p.ops, history.Op{
		Input:  &call{f: p.shared(e.f), key: e.key, value: e.value, line: e.line},
		Client: p.shared(e.client), Process: p.sessions[e.process], Call: p.position, Return: history.Never, Start: at, Final: e.final,
	})
	return nil
}

func (p *pairing) complete(op *history.Op, e *entry, at time.Duration) error {
	c := op.Input.(*call)
	if e.f != c.f || e.key != nil && e.key != c.key {
		return fmt.Errorf("process %v completes a %s, but on line %d it invoked a %s; the f and the key must match", e.process, subject(e.f, e.key), c.line, subject(c.f, c.key))
	}
	delete(p.open, e.process)
	op.Return, op.End, op.Final, c.ended, c.endLine = p.position, at, op.Final || e.final, e.value, e.line
	switch {
	case e.kind == "ok":
		op.Result = history.OK(nil)
	case e.kind == "fail" && e.saw.present:
		op.Result = history.Fail(scalar(e.saw.value))
	case e.kind == "fail":
		op.Result = history.Abort()
	default:
		delete(p.sessions, e.process) // what it does next is not ordered after an operation that may still happen
	}
	return nil
}

func subject(f string, key any) string {
	if key == nil {
		return f
	}
	return fmt.Sprintf("%s of %v", f, key)
}
