package recorded

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/internal/suggest"
	"github.com/simrun/simrun/workload/kv"
	"github.com/simrun/simrun/workload/txn"
)

// registerKey is what the one register is called in sentences.
const registerKey = "register"

var (
	registerWords = []string{"get", "read", "put", "write", "cas", "append"}
	mutexWords    = []string{"acquire", "release"}
	verbs         = map[string]txn.Verb{"read": txn.Read, "r": txn.Read, "get": txn.Read, "write": txn.Write, "w": txn.Write, "put": txn.Write, "add": txn.Add}
)

func (c *call) reads() bool { return c.f == "get" || c.f == "read" }

func keyName(key any) string {
	if number, ok := key.(int); ok {
		return strconv.Itoa(number)
	}
	return fmt.Sprint(key)
}

func pairOf(value any) (first, second any, ok bool) {
	list, _ := value.([]any)
	if len(list) != 2 {
		return nil, nil, false
	}
	return list[0], list[1], true
}

// carriesKey recognises a read of Jepsen's independent keys, whose value is [key nil].
func (c *call) carriesKey() bool {
	key, value, isPair := pairOf(c.value)
	return c.key == nil && c.reads() && isPair && key != nil && value == nil
}

// takeKey moves the key of such an operation out of its values.
func (c *call) takeKey() error {
	key, value, isPair := pairOf(c.value)
	if !isPair || !isScalar(key) || key == nil {
		return errors.New("this operation has no key, though others have; give it a key, or a value of [key, value]")
	}
	c.key, c.value = key, value
	if c.ended == nil {
		return nil
	}
	if endedKey, ended, isPair := pairOf(c.ended); isPair && endedKey == key {
		c.ended = ended
		return nil
	}
	return fmt.Errorf("the completion on line %d must have a value of [%v, value], as this invoke has", c.endLine, key)
}

func (c *call) asRegister(op *history.Op, key string) error {
	if !slices.Contains(registerWords, c.f) {
		return suggest.Unknown("operation for a register", c.f, registerWords)
	}
	succeeded := op.Result.Outcome == history.Succeeded
	if c.reads() {
		if op.Input = (kv.Get{Key: key}); succeeded {
			op.Result.Value = scalar(c.ended)
		}
		return nil
	}
	if c.value == nil {
		c.value = c.ended
	}
	if succeeded && c.ended != nil && !reflect.DeepEqual(c.ended, c.value) {
		return fmt.Errorf("this %s has the value %s, but its completion on line %d has %s; they must be the same", c.f, history.Show(c.value), c.endLine, history.Show(c.ended))
	}
	switch c.f {
	case "cas":
		from, to, isPair := pairOf(c.value)
		if !isPair {
			return errors.New("the value of a cas is [old, new]")
		}
		op.Input = kv.CAS{Key: key, From: scalar(from), To: scalar(to)}
	case "append":
		suffix, isText := c.value.(string)
		if !isText {
			return errors.New("append takes text; put the value in quotes")
		}
		op.Input = appendText{key, suffix}
	default:
		op.Input = kv.Put{Key: key, Value: scalar(c.value)}
	}
	return nil
}

func (c *call) asMutex(op *history.Op) error {
	if !slices.Contains(mutexWords, c.f) {
		return suggest.Unknown("operation for a mutex", c.f, mutexWords)
	}
	input := lockOp{acquires: c.f == "acquire"}
	if c.key != nil {
		input.name = keyName(c.key)
	}
	op.Input = input
	return nil
}

func (c *call) asTxn(op *history.Op) error {
	succeeded := op.Result.Outcome == history.Succeeded
	if c.f != "txn" {
		if _, known := verbs[c.f]; !known || c.key == nil {
			return fmt.Errorf("among transactions, %q must be a txn, or a get or put with a key", c.f)
		}
		if !c.reads() {
			c.ended = c.value
		}
		c.value, c.ended = []any{[]any{c.f, c.key, c.value}}, []any{[]any{c.f, c.key, c.ended}}
	}
	asked, err := parseTxn(c.value)
	if op.Input = asked; err != nil || !succeeded {
		return err
	}
	done, err := parseTxn(c.ended)
	if err != nil {
		return &lineError{c.endLine, err}
	}
	// An empty list stands for steps that only the other line knows, as an audit's invoke does.
	if len(done) == 0 && !slices.ContainsFunc(asked, func(s txn.Step) bool { return s.Verb == txn.Read }) {
		done = asked
	}
	same := func(a, b txn.Step) bool {
		return a.Verb == b.Verb && a.Key == b.Key && (a.Verb == txn.Read || a.Value == b.Value)
	}
	if len(asked) > 0 && !slices.EqualFunc(asked, done, same) {
		return fmt.Errorf("this transaction's completion, on line %d, has other steps; it must repeat them, with what each read saw", c.endLine)
	}
	op.Result.Value = done
	return nil
}

func parseTxn(value any) (txn.Txn, error) {
	const form = "the value of a txn is a list of [read|write|add, key, value]"
	list, isList := value.([]any)
	if !isList && value != nil {
		return nil, errors.New(form)
	}
	steps := make(txn.Txn, len(list))
	for i, item := range list {
		parts, _ := item.([]any)
		if len(parts) != 3 || verbs[word(parts[0])] == "" || parts[1] == nil || !isScalar(parts[1]) {
			return nil, fmt.Errorf("%s, and %s is none of those", form, history.Show(item))
		}
		steps[i] = txn.Step{Verb: verbs[word(parts[0])], Key: keyName(parts[1]), Value: scalar(parts[2])}
		if _, isNumber := parts[2].(int); steps[i].Verb == txn.Add && !isNumber {
			return nil, errors.New("add takes a whole number")
		}
	}
	return steps, nil
}
