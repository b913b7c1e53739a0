package recorded

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"olympos.io/encoding/edn"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/internal/dump"
	"github.com/simrun/simrun/internal/suggest"
)

// entry is one line of a history, with its values made plain.
type entry struct {
	line    int
	process any
	client  string
	kind    string // invoke, ok, fail or info
	f       string
	key     any
	value   any
	saw     *any
	final   bool
	time    int
}

// fields is an entry as both decoders fill it.
type fields struct {
	Process any `json:"process" edn:"process"`
	Client  any `json:"client"  edn:"client"`
	Type    any `json:"type"    edn:"type"`
	F       any `json:"f"       edn:"f"`
	Key     any `json:"key"     edn:"key"`
	Value   any `json:"value"   edn:"value"`
	Final   any `json:"final"   edn:"final"`
	Time    any `json:"time"    edn:"time"`

	SawJSON json.RawMessage `json:"saw" edn:"-"`
	SawEDN  edn.RawMessage  `json:"-"   edn:"saw"`
}

var (
	looksLikeJSON = regexp.MustCompile(`^\{\s*["}]`)
	ofNemesis     = regexp.MustCompile(`:process[\s,]+:nemesis\b`)
	entryKinds    = []string{"invoke", "ok", "fail", "info"}
)

func decodeJSON(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func decode(text []byte) (f fields, saw *any, err error) {
	var seen any
	switch {
	case looksLikeJSON.Match(text):
		if err = decodeJSON(text, &f); err == nil && f.SawJSON != nil {
			saw, err = &seen, decodeJSON(f.SawJSON, &seen)
		}
		if err != nil {
			err = fmt.Errorf("not valid JSON: %w", err)
		}
	case ofNemesis.Match(text): // its values are often Clojure objects that are not EDN
		f.Process = "nemesis"
	default:
		if err = decodeEDN(text, &f); err == nil && f.SawEDN != nil {
			saw, err = &seen, decodeEDN(f.SawEDN, &seen)
		}
		if err != nil {
			err = fmt.Errorf("neither JSON, whose names are in double quotes, nor valid EDN: %w", err)
		}
	}
	seen = plain(seen)
	return f, saw, err
}

func decodeEDN(text []byte, into any) (err error) {
	defer func() {
		if reason := recover(); reason != nil { // the library panics on a list as the key of a map
			err = fmt.Errorf("%v", reason)
		}
	}()
	return edn.Unmarshal(text, into)
}

// parseEntry returns nil for an entry of the nemesis, which is no client.
func parseEntry(text []byte, line int) (*entry, error) {
	f, saw, err := decode(text)
	if err != nil {
		return nil, err
	}
	e := &entry{line: line, process: plain(f.Process), f: word(f.F), key: plain(f.Key), value: plain(f.Value), saw: saw, final: f.Final == true}
	if word(e.process) == "nemesis" {
		return nil, nil
	}
	if text, isText := e.process.(string); isText {
		if number, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			e.process = number
		}
	}
	e.client, _ = plain(f.Client).(string)
	e.time, _ = plain(f.Time).(int)
	switch {
	case f.Type == nil || f.F == nil || !isScalar(e.process) || e.process == nil:
		return nil, errors.New("an entry needs a type, an f and a process, such as {\"process\": 1, \"type\": \"invoke\", \"f\": \"get\"}")
	case !isScalar(e.key):
		return nil, errors.New("a key must be text or a number")
	}
	e.kind, err = suggest.Name("type", word(f.Type), entryKinds)
	return e, err
}

func word(value any) string {
	text, _ := plain(value).(string)
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(text), ":"))
}

// opaque is a value that is only ever compared, by its text.
type opaque string

// plain makes the decoders' values comparable with each other: nil, int, string, opaque, or a list of them.
func plain(value any) any {
	switch v := value.(type) {
	case nil, int, string, opaque:
		return v
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return plain(whole)
		}
		if real, err := v.Float64(); err == nil && strings.ContainsAny(string(v), ".eE") {
			return plain(real)
		}
		return opaque(v)
	case int64:
		if int64(int(v)) == v {
			return int(v)
		}
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1<<53 {
			return plain(int64(v))
		}
	case edn.Keyword:
		return string(v)
	case edn.Symbol:
		return string(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = plain(item)
		}
		return list
	case map[string]any:
		return plainMap(v)
	case map[any]any:
		return plainMap(v)
	case map[any]bool: // a set
		return "#" + plainMap(v)
	case *any: // how the EDN library holds a key that is itself a list or a map
		return plain(*v)
	}
	return opaque(dump.Text(value))
}

func plainMap[K comparable, V any](m map[K]V) opaque {
	var pairs []string
	for key, value := range m {
		pairs = append(pairs, spell(plain(key))+": "+spell(plain(value)))
	}
	slices.Sort(pairs)
	return opaque("{" + strings.Join(pairs, ", ") + "}")
}

// spell writes a plain value so that two have the same text only if they are equal.
func spell(value any) string {
	list, isList := value.([]any)
	if !isList {
		return history.Show(value)
	}
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = spell(item)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func isScalar(value any) bool {
	_, isList := value.([]any)
	return !isList
}

// scalar makes a list into one value that a register can hold.
func scalar(value any) any {
	if isScalar(value) {
		return value
	}
	return opaque(spell(value))
}
