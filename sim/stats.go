package sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Stats counts what happened in a run, or in many. All are integers, so that sums are exact in
// any order; times are in microseconds, and are shown as seconds.
type Stats struct {
	Events          int64
	Messages        int64 // deliveries, to and from clients too
	Dropped         int64
	Duplicated      int64
	Reordered       int64
	Delayed         int64 // slowed or held
	Partitions      int64
	Crashes         int64
	Pauses          int64
	ClockFaults     int64
	DiskFaults      int64
	LostRecords     int64
	OpsOK           int64
	OpsFailed       int64
	OpsUnknown      int64
	SimMicroseconds int64
	Extra           map[string]int64 // the protocol's own, by [Stat] name
}

type counter struct {
	name  string
	value *int64
}

func (s *Stats) counters() []counter {
	return []counter{
		{"events", &s.Events}, {"messages", &s.Messages}, {"dropped", &s.Dropped}, {"duplicated", &s.Duplicated},
		{"reordered", &s.Reordered}, {"delayed", &s.Delayed}, {"partitions", &s.Partitions}, {"crashes", &s.Crashes},
		{"pauses", &s.Pauses}, {"clock_faults", &s.ClockFaults}, {"disk_faults", &s.DiskFaults},
		{"lost_records", &s.LostRecords}, {"ops_ok", &s.OpsOK}, {"ops_failed", &s.OpsFailed},
		{"ops_unknown", &s.OpsUnknown}, {"sim_seconds", &s.SimMicroseconds},
	}
}

func (s *Stats) addExtra(name string, amount int64) {
	if s.Extra == nil {
		s.Extra = map[string]int64{}
	}
	s.Extra[name] += amount
}

// Add adds other to s.
func (s *Stats) Add(other Stats) {
	theirs := other.counters()
	for i, ours := range s.counters() {
		*ours.value += *theirs[i].value
	}
	for name, amount := range other.Extra {
		s.addExtra(name, amount)
	}
}

// Ops returns the number of operations, whatever their outcomes.
func (s Stats) Ops() int64 { return s.OpsOK + s.OpsFailed + s.OpsUnknown }

// Figure is a statistic under its name in JSON and in scenario files.
type Figure struct {
	Name  string
	Value float64
}

// Figures returns every statistic, the protocol's own last.
func (s Stats) Figures() []Figure {
	var figures []Figure
	for _, c := range s.counters() {
		figures = append(figures, Figure{c.name, float64(*c.value) / unitOf(c.name)})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Extra)) {
		figures = append(figures, Figure{name, float64(s.Extra[name]) / unitOf(name)})
	}
	return figures
}

func unitOf(name string) float64 {
	if strings.HasSuffix(name, "_seconds") {
		return 1e6
	}
	return 1
}

// MarshalJSON writes the Figures as one object.
func (s Stats) MarshalJSON() ([]byte, error) {
	var members []string
	for _, figure := range s.Figures() {
		name, _ := json.Marshal(figure.Name)
		members = append(members, fmt.Sprintf("%s:%s", name, strconv.FormatFloat(figure.Value, 'f', -1, 64)))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Stats) UnmarshalJSON(data []byte) error {
	var figures map[string]float64
	if err := json.Unmarshal(data, &figures); err != nil {
		return err
	}
	*s = Stats{}
	for _, c := range s.counters() {
		*c.value = int64(math.Round(figures[c.name] * unitOf(c.name)))
		delete(figures, c.name)
	}
	for name, value := range figures {
		s.addExtra(name, int64(math.Round(value*unitOf(name))))
	}
	return nil
}
