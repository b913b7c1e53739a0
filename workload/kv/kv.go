// Package kv is the key-value workload: get, put and compare-and-set on registers that start as
// null. It holds the operations, their model, and the [Store] that nodes embed.
package kv

import (
	"errors"
	"fmt"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/sim"
)

// Value is what a key holds: nil, an int or a string.
type Value = any

// Get reads a key, and returns its value.
type Get struct{ Key string }

// Put sets a key.
type Put struct {
	Key   string
	Value Value
}

// CAS sets a key to To if it holds From. Otherwise it fails, and says what it saw.
type CAS struct {
	Key      string
	From, To Value
}

func (g Get) String() string { return "get " + g.Key }
func (p Put) String() string { return fmt.Sprintf("put %s=%s", p.Key, history.Show(p.Value)) }
func (c CAS) String() string {
	return fmt.Sprintf("cas %s %s->%s", c.Key, history.Show(c.From), history.Show(c.To))
}

// Record implements [history.Recorder].
func (g Get) Record(r history.Result) history.Line {
	return history.Line{F: "get", Key: g.Key, Value: r.Value}
}

// Record implements [history.Recorder].
func (p Put) Record(history.Result) history.Line {
	return history.Line{F: "put", Key: p.Key, Value: p.Value}
}

// Record implements [history.Recorder].
func (c CAS) Record(history.Result) history.Line {
	return history.Line{F: "cas", Key: c.Key, Value: []Value{c.From, c.To}}
}

// Validate refuses a scripted get with no key.
func (g Get) Validate(*sim.Config) error { return validate(g.Key) }

// Validate refuses a scripted put with no key or no plain value.
func (p Put) Validate(*sim.Config) error {
	if p.Value == nil {
		return errors.New("a put needs a value, such as {key: x, value: 1}")
	}
	return validate(p.Key, p.Value)
}

// Validate refuses a scripted compare-and-set with no key or no plain values.
func (c CAS) Validate(*sim.Config) error {
	if c.To == nil {
		return errors.New("a cas needs a new value, such as {key: x, from: 1, to: 2}")
	}
	return validate(c.Key, c.From, c.To)
}

func validate(key string, values ...Value) error {
	if key == "" {
		return errors.New("the key is missing; add one, such as key: x")
	}
	for _, value := range values {
		if err := ValidateValue(value); err != nil {
			return err
		}
	}
	return nil
}

// ValidateValue refuses anything that is not a [Value].
func ValidateValue(value any) error {
	switch value.(type) {
	case nil, int, string:
		return nil
	}
	return fmt.Errorf("%v cannot be stored; use a whole number, or text in quotes", value)
}

// KeyOf returns the key of an operation of this workload.
func KeyOf(op any) string {
	switch op := op.(type) {
	case Get:
		return op.Key
	case Put:
		return op.Key
	case CAS:
		return op.Key
	}
	panic(fmt.Sprintf("kv: %T is not an operation of this workload", op))
}

// IsRead reports whether an operation changes nothing.
func IsRead(op any) bool {
	_, ok := op.(Get)
	return ok
}

// Apply returns what a key holds after an operation on it, and the operation's result.
func Apply(held Value, op any) (Value, history.Result) {
	switch op := op.(type) {
	case Put:
		return op.Value, history.OK(nil)
	case CAS:
		if held != op.From {
			return held, history.Fail(held)
		}
		return op.To, history.OK(nil)
	}
	return held, history.OK(held)
}
