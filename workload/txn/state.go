package txn

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/simrun/simrun/history"
)

// cell is a value in a fixed size.
type cell struct {
	kind kind
	n    int64 // the number itself, or the place of another value in names.others
}

type kind uint8

const (
	null kind = iota
	number
	other
)

const cellSize = 1 + 8

// names numbers the keys of one history, and those of its values that are not numbers.
type names struct {
	keys     []string
	others   []Value
	keyIndex map[string]int
	otherOf  map[string]cell
}

func newNames() *names { return &names{keyIndex: map[string]int{}, otherOf: map[string]cell{}} }

func (n *names) translate(steps Txn) []instruction {
	code := make([]instruction, len(steps))
	for i, step := range steps {
		key, known := n.keyIndex[step.Key]
		if !known {
			key, n.keyIndex[step.Key] = len(n.keys), len(n.keys)
			n.keys = append(n.keys, step.Key)
		}
		code[i] = instruction{step.Verb, key, n.cell(step.Value)}
	}
	return code
}

func (n *names) cell(value Value) cell {
	switch v := value.(type) {
	case nil:
		return cell{}
	case int:
		return cell{number, int64(v)}
	case int64:
		return cell{number, v}
	}
	text := fmt.Sprintf("%#v", value)
	if _, known := n.otherOf[text]; !known {
		n.otherOf[text] = cell{other, int64(len(n.others))}
		n.others = append(n.others, value)
	}
	return n.otherOf[text]
}

// fill returns the state in which every key holds one value.
func (n *names) fill(value Value) state {
	all, c := make(draft, cellSize*len(n.keys)), n.cell(value)
	for key := range n.keys {
		all.set(key, c)
	}
	return state{n, string(all)}
}

// state is a cell for each key, packed in a string so that states can be compared and hashed.
type state struct {
	names *names
	cells string
}

// draft is a state that is being changed.
type draft []byte

func (s state) keys() int          { return len(s.cells) / cellSize }
func (s state) edit() draft        { return draft(s.cells) }
func (s state) with(d draft) state { return state{s.names, string(d)} }

func (s state) get(key int) cell { return draft(s.cells[key*cellSize:][:cellSize]).get(0) }

func (d draft) get(key int) cell {
	return cell{kind(d[key*cellSize]), int64(binary.LittleEndian.Uint64(d[key*cellSize+1:]))}
}

func (d draft) set(key int, c cell) {
	d[key*cellSize] = byte(c.kind)
	binary.LittleEndian.PutUint64(d[key*cellSize+1:], uint64(c.n))
}

func (s state) describe(key int) string {
	var value Value
	switch c := s.get(key); c.kind {
	case number:
		value = c.n
	case other:
		value = s.names.others[c.n]
	case null:
	}
	return s.names.keys[key] + "=" + history.Show(value)
}

func (s state) String() string {
	pairs := make([]string, s.keys())
	for key := range pairs {
		pairs[key] = s.describe(key)
	}
	return strings.Join(pairs, " ")
}
