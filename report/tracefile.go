package report

import (
	"encoding/json"
	"io"
	"time"

	"github.com/simrun/simrun/sim"
)

// TraceFile writes a run for a program, as JSON Lines. Routine events are in it, and marked.
type TraceFile struct {
	encoder *json.Encoder
	filter  Filter
	err     error
}

type traceLine struct {
	Time    time.Duration `json:"time"`
	Kind    sim.EventKind `json:"kind"`
	Node    sim.NodeID    `json:"node,omitempty"`
	Peer    sim.NodeID    `json:"peer,omitempty"`
	Name    string        `json:"name,omitempty"`
	Number  int           `json:"number,omitempty"`
	Routine bool          `json:"routine,omitempty"`
	Text    string        `json:"text"`
}

// NewTraceFile returns a trace that writes to out. Give its Event to a run.
func NewTraceFile(out io.Writer, filter Filter) *TraceFile {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return &TraceFile{encoder: encoder, filter: filter}
}

// Event writes an event, unless it is filtered out.
func (t *TraceFile) Event(e *sim.Event) {
	if _, text := Sentence(e); text != "" && t.err == nil && t.filter.within(e) {
		t.err = t.encoder.Encode(traceLine{e.At, e.Kind, e.Node, e.Peer, e.Name, e.Number, e.Routine, text})
	}
}

// Err returns the first error in writing.
func (t *TraceFile) Err() error { return t.err }
