package history

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"time"
)

// Line is an operation in Jepsen's vocabulary.
type Line struct {
	F     string
	Key   any // nil if the operation has none
	Value any
}

// Recorder is an operation that says how it is written in a history file. Any other is written
// with its fields as the value of its call, and what it returned as the value of its completion.
type Recorder interface {
	// Record returns the line for the call if the outcome is Unknown, or else for the completion.
	Record(Result) Line
}

// Event is the call or the completion of an operation.
type Event struct {
	Op     *Op
	IsCall bool
}

func (e Event) position() int {
	if e.IsCall {
		return e.Op.Call
	}
	return e.Op.Return
}

// Events returns the calls and completions of a history in real-time order.
func Events(ops []Op) []Event {
	events := make([]Event, 0, 2*len(ops))
	for i := range ops {
		events = append(events, Event{&ops[i], true})
		if ops[i].Return != Never {
			events = append(events, Event{&ops[i], false})
		}
	}
	slices.SortFunc(events, func(a, b Event) int { return cmp.Compare(a.position(), b.position()) })
	return events
}

type jsonLine struct {
	Process int           `json:"process"`
	Client  string        `json:"client,omitempty"`
	Type    string        `json:"type"`
	F       string        `json:"f"`
	Key     any           `json:"key,omitempty"`
	Value   any           `json:"value"`
	Saw     *any          `json:"saw,omitempty"`
	Final   bool          `json:"final,omitempty"`
	Time    time.Duration `json:"time"`
}

// Write writes a history as JSON Lines.
func Write(w io.Writer, ops []Op) error {
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	for _, event := range Events(ops) {
		op := event.Op
		out := jsonLine{Process: op.Process, Client: op.Client, Type: "invoke", Final: op.Final, Time: op.Start}
		var result Result
		if !event.IsCall {
			result, out.Time = op.Result, op.End
			out.Type = [...]string{Unknown: "info", Succeeded: "ok", Failed: "fail", Aborted: "fail"}[result.Outcome]
		}
		if result.Outcome == Failed {
			out.Saw = &result.Value
		}
		line := record(op.Input, result)
		out.F, out.Key, out.Value = line.F, line.Key, line.Value
		if err := encoder.Encode(out); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

func record(input any, result Result) Line {
	if recorder, ok := input.(Recorder); ok {
		return recorder.Record(result)
	}
	if result.Outcome == Succeeded {
		return Line{F: Name(input), Value: result.Value}
	}
	return Line{F: Name(input), Value: input}
}
