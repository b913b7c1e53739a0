// Package recorded checks histories that were recorded anywhere: by a real cluster's clients, by
// Jepsen, or by `simrun run --history`. It reads JSON Lines, a JSON array and EDN.
package recorded

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/simrun/simrun/check"
	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/internal/files"
	"github.com/simrun/simrun/internal/suggest"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
	"github.com/simrun/simrun/workload/txn"
)

// The models.
const (
	Register = "register"
	KV       = "kv"
	Txn      = "txn"
	Mutex    = "mutex"
)

// Options say how to understand a history. The zero value chooses the model from the operations,
// and checks linearizability.
type Options struct {
	Model       string
	Initial     string // what every key holds at first, as JSON or as bare text; the default is null
	Consistency string
	Pulse       func() bool // called now and then; once it returns false, work ends with [sim.ErrInterrupted]
}

// History is a history with its meaning.
type History struct {
	Model       string
	Consistency string
	Ops         []history.Op
	Checker     check.Checker // for linearizability
	Warnings    []string      // reasons to doubt the verdict

	lines   []int32 // of each operation's invoke
	initial kv.Value
	pulse   func() bool
}

// Read reads a history. An error about its content begins with name and the line.
func Read(name string, r io.Reader, options Options) (*History, error) {
	h := &History{initial: parseInitial(options.Initial), pulse: options.Pulse}
	var err error
	if h.Consistency, err = suggest.Name("consistency model", cmp.Or(options.Consistency, sim.Linearizable), kv.Workload.Models()); err != nil {
		return nil, err
	}
	if options.Model != "" {
		if h.Model, err = suggest.Name("model", options.Model, []string{Register, KV, Txn, Mutex}); err != nil {
			return nil, err
		}
	}
	pairs, err := readPairs(r, options.Pulse)
	if err == nil {
		if h.Ops = pairs.ops; pairs.backwards > 0 {
			h.Warnings = append(h.Warnings, fmt.Sprintf(
				"time runs backwards on line %d, and the check goes by the order of the entries; if they come from several logs, sort them by time", pairs.backwards))
		}
		err = h.interpret()
	}
	if placed, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", name, placed.line, placed.err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, files.Cause(err))
	}
	return h, nil
}

func parseInitial(text string) (value any) {
	if text == "" || text == "nil" {
		return nil
	}
	if !json.Valid([]byte(text)) || decodeJSON([]byte(text), &value) != nil {
		return text
	}
	return scalar(plain(value))
}

func (h *History) holds(is func(*call) bool) bool {
	return slices.ContainsFunc(h.Ops, func(op history.Op) bool { return is(op.Input.(*call)) })
}

func (h *History) chooseModel() string {
	switch {
	case h.holds(func(c *call) bool { return c.f == "txn" }):
		return Txn
	case h.holds(func(c *call) bool { return slices.Contains(mutexWords, c.f) }):
		return Mutex
	case h.holds(func(c *call) bool { return c.key != nil || c.carriesKey() }):
		return KV
	}
	return Register
}

func (h *History) interpret() error {
	if h.Model == "" {
		h.Model = h.chooseModel()
	}
	var firstKey any
	keysInValues := h.Model == KV && !h.holds(func(c *call) bool { return c.key != nil })
	h.lines = make([]int32, len(h.Ops))
	for i := range h.Ops {
		op := &h.Ops[i]
		c := op.Input.(*call)
		if i == 0 {
			firstKey = c.key
		}
		if op.Result.Outcome == history.Failed && c.f != "cas" {
			op.Result = history.Abort()
		}
		if h.lines[i] = int32(c.line); keysInValues {
			if err := c.takeKey(); err != nil {
				return &lineError{c.line, err}
			}
		}
		if err := h.interpretCall(c, op, firstKey); err != nil {
			if _, placed := errors.AsType[*lineError](err); !placed {
				err = &lineError{c.line, err}
			}
			return err
		}
	}
	return h.chooseChecker()
}

func (h *History) interpretCall(c *call, op *history.Op, firstKey any) error {
	switch {
	case h.Model == Txn:
		return c.asTxn(op)
	case h.Model == Mutex:
		return c.asMutex(op)
	case h.Model == Register && (c.key != firstKey || c.carriesKey()):
		return errors.New("this history has several keys, and a register is one; use the model kv")
	case h.Model == Register:
		return c.asRegister(op, keyName(cmp.Or(c.key, any(registerKey))))
	case c.key == nil:
		return errors.New("this operation has no key, though others have; give every operation one")
	}
	return c.asRegister(op, keyName(c.key))
}

func (h *History) chooseChecker() error {
	appends := slices.ContainsFunc(h.Ops, func(op history.Op) bool { return isAppend(&op) })
	switch {
	case h.Consistency != sim.Linearizable && (appends || h.Model == Txn || h.Model == Mutex):
		return fmt.Errorf("%s is defined for get, put and cas alone; this history can only be checked as %s", h.Consistency, sim.Linearizable)
	case h.Model == Mutex && h.initial != nil:
		return errors.New("a mutex starts free, and takes no initial value")
	case h.Model == Mutex:
		h.Checker = mutexModel
	case h.Model == Txn:
		h.Checker = txn.Model{Initial: h.initial}
	case appends:
		orEmpty := func(value kv.Value) kv.Value { return cmp.Or(value, any("")) }
		changeValues(h.Ops, orEmpty)
		h.Checker = textModel(orEmpty(h.initial))
	default:
		model := kv.Model
		if model.Initial = h.initial; h.initial != nil {
			model.Explain = nil // its wording takes keys to start as null
		}
		h.Checker = model
	}
	return nil
}

// Check judges the history. Of the result, the verdict, the violation, the reason and the counts
// of operations are set.
func (h *History) Check() (*sim.Result, error) {
	result := &sim.Result{History: h.Ops}
	for _, op := range h.Ops {
		switch op.Result.Outcome {
		case history.Succeeded:
			result.Stats.OpsOK++
		case history.Failed, history.Aborted:
			result.Stats.OpsFailed++
		case history.Unknown:
			result.Stats.OpsUnknown++
		}
	}
	finding := h.judge()
	if h.pulse != nil && !h.pulse() {
		return nil, sim.ErrInterrupted
	}
	switch result.Verdict = finding.Verdict; finding.Verdict {
	case check.Inconclusive:
		result.Reason = finding.Message
	case check.Violation:
		workload := kv.Workload
		if h.Model == Txn {
			workload = txn.Workload
		}
		v := &sim.Violation{Property: workload.PropertyOf(h.Consistency), Message: finding.Message, Ops: finding.Places(h.Ops)}
		if len(v.Ops) > 0 {
			v.At = h.Ops[v.Ops[0]].End
		}
		var lines []string
		for _, place := range v.Ops {
			lines = append(lines, strconv.Itoa(int(h.lines[place])))
		}
		if len(lines) > 0 {
			v.Detail = "invoked on line " + strings.Join(lines[:min(len(lines), 20)], ", ")
		}
		result.Violation, result.Failure = v, v
	case check.OK:
	}
	return result, nil
}

func (h *History) judge() check.Finding {
	options := check.Options{Pulse: h.pulse}
	if h.Consistency == sim.Linearizable {
		return h.Checker.Linearizable(h.Ops, options)
	}
	// The weaker checks know only numbers and text, and take keys to start as null.
	ops := slices.Clone(h.Ops)
	changeValues(ops, func(value kv.Value) kv.Value {
		if _, isOpaque := value.(opaque); value == h.initial {
			return nil
		} else if isOpaque || value == nil {
			return "‹" + history.Show(value) + "›"
		}
		return value
	})
	finding := kv.Workload.Check(h.Consistency, ops, options)
	if h.initial != nil && strings.Contains(finding.Message, "null") {
		finding.Message += " (null stands for the initial value)"
	}
	return finding
}
