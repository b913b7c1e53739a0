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
	saw     field
	final   bool
	time    int64
}

// fields is an entry as both decoders fill it.
type fields struct {
	Process field `json:"process" edn:"process"`
	Client  field `json:"client"  edn:"client"`
	Type    field `json:"type"    edn:"type"`
	F       field `json:"f"       edn:"f"`
	Key     field `json:"key"     edn:"key"`
	Value   field `json:"value"   edn:"value"`
	Saw     field `json:"saw"     edn:"saw"`
	Final   field `json:"final"   edn:"final"`
	Time    field `json:"time"    edn:"time"`
}

// field is a plain value that knows whether it was there, since a null that was seen is not nothing.
type field struct {
	value   any
	present bool
}

// UnmarshalJSON takes a short cut for small numbers and simple text, which nearly all values are.
func (f *field) UnmarshalJSON(text []byte) (err error) {
	f.present = true
	switch first := text[0]; {
	case first == 'n':
		return nil
	case first == '"' && !bytes.ContainsRune(text, '\\'):
		f.value = string(text[1 : len(text)-1])
		return nil
	case first >= '0' && first <= '9':
		if f.value, err = strconv.Atoi(string(text)); err == nil {
			return nil
		}
	}
	var value any
	err = decodeJSON(text, &value)
	f.value = plain(value)
	return err
}

// UnmarshalEDN implements [edn.Unmarshaler].
func (f *field) UnmarshalEDN(text []byte) error {
	var value any
	err := edn.Unmarshal(text, &value)
	f.value, f.present = plain(value), true
	return err
}

var (
	ofNemesis  = regexp.MustCompile(`:process[\s,]+:nemesis\b`)
	entryKinds = []string{"invoke", "ok", "fail", "info"}
)

func decodeJSON(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func decode(text []byte, f *fields) error {
	switch first := bytes.TrimSpace(text[1:])[0]; {
	case first == '"' || first == '}':
		if err := json.Unmarshal(text, f); err != nil {
			return fmt.Errorf("not valid JSON: %w", err)
		}
	case ofNemesis.Match(text): // its values are often Clojure objects that are not EDN
		f.Process.value = "nemesis"
	default:
		if err := decodeEDN(text, f); err != nil {
			return fmt.Errorf("neither JSON, whose names are in double quotes, nor valid EDN: %w", err)
		}
	}
	return nil
}

func decodeEDN(text []byte, into any) (err error) {
	defer func() {
		if reason := recover(); reason != nil { // the library panics on a list as the key of a map
			err = fmt.Errorf("%v", reason)
		}
	}()
	return edn.Unmarshal(text, into)
}

// parse fills in an entry, and reports whether it is a client's and not the nemesis's. It uses f for scratch.
func (e *entry) parse(text []byte, line int, f *fields) (ofClient bool, err error) {
	*f = fields{}
	if err := decode(text, f); err != nil {
		return false, err
	}
	*e = entry{line: line, process: f.Process.value, f: word(f.F.value), key: f.Key.value, value: f.Value.value, saw: f.Saw, final: f.Final.value == opaque("true")}
	if word(e.process) == "nemesis" {
		return false, nil
	}
	if text, isText := e.process.(string); isText {
		if number, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			e.process = number
		}
	}
	e.client, _ = f.Client.value.(string)
	e.time = wholeNumber(f.Time.value)
	switch {
	case f.Type.value == nil || f.F.value == nil || !isScalar(e.process) || e.process == nil:
		return false, errors.New("an entry needs a type, an f and a process, such as {\"process\": 1, \"type\": \"invoke\", \"f\": \"get\"}")
	case !isScalar(e.key):
		return false, errors.New("a key must be text or a number")
	}
	if e.kind, err = suggest.Name("type", word(f.Type.value), entryKinds); err != nil {
		return false, err
	}
	return true, f.refuseMisspelt(text)
}

// wholeNumber also knows a number that is too large for an int of 32 bits. Anything else is 0.
func wholeNumber(value any) int64 {
	if text, isOpaque := value.(opaque); isOpaque {
		number, _ := strconv.ParseInt(string(text), 10, 64)
		return number
	}
	number, _ := value.(int)
	return int64(number)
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
