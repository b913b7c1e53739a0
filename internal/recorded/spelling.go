package recorded

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"olympos.io/encoding/edn"

	"github.com/simrun/simrun/internal/suggest"
)

// refuseMisspelt refuses a name that is one slip away from a field which the entry lacks. Recorders
// add fields of their own, such as index and error, but a "vlaue" would turn a read into one of null.
func (f *fields) refuseMisspelt(text []byte) error {
	present := 0
	for _, field := range []*field{&f.Process, &f.Client, &f.Type, &f.F, &f.Key, &f.Value, &f.Saw, &f.Final, &f.Time} {
		if field.present {
			present++
		}
	}
	if bytes.Count(text, []byte(":")) == present { // JSON with no other name
		return nil
	}
	wanted := []struct {
		name   string
		lacked bool
	}{
		{"value", !f.Value.present}, {"key", !f.Key.present}, {"final", !f.Final.present},
		{"saw", !f.Saw.present && word(f.Type.value) == "fail"},
	}
	for _, name := range namesIn(text) {
		for _, want := range wanted {
			// Jepsen has a final? of its own.
			if want.lacked && !strings.HasSuffix(name, "?") && (suggest.OneSlipFrom(name, want.name) || name+"ue" == want.name) {
				return fmt.Errorf("unknown field %q; did you mean %q?", name, want.name)
			}
		}
	}
	return nil
}

// namesIn returns the names in an entry that has already been decoded once.
func namesIn(text []byte) (names []string) {
	var inJSON map[string]json.RawMessage
	var inEDN map[any]edn.RawMessage
	if json.Unmarshal(text, &inJSON) != nil && decodeEDN(text, &inEDN) != nil {
		return nil
	}
	for name := range inEDN {
		names = append(names, word(name))
	}
	for name := range inJSON {
		names = append(names, word(name))
	}
	slices.Sort(names)
	return names
}
