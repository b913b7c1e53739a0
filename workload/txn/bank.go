package txn

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/sim"
)

// Transfer moves money between two accounts, and returns nothing. One that cannot be made, for
// whatever reason, ends with [history.Abort].
type Transfer struct {
	From, To string
	Amount   int
}

// Audit reads every account at one instant, and returns a [Statement].
type Audit struct{}

// Get reads one account, and returns its balance as an int.
type Get struct{ Key string }

func (t Transfer) String() string {
	return fmt.Sprintf("transfer %d from %s to %s", t.Amount, t.From, t.To)
}
func (Audit) String() string { return "audit" }
func (g Get) String() string { return "get " + g.Key }

// Record implements [history.Recorder].
func (t Transfer) Record(history.Result) history.Line {
	return history.Line{F: "txn", Value: Txn{{Add, t.From, -t.Amount}, {Add, t.To, t.Amount}}}
}

// Record implements [history.Recorder]. An audit names no accounts, so only its completion has
// steps. An answer that is no statement becomes a read which nothing explains.
func (Audit) Record(r history.Result) history.Line {
	statement, _ := r.Value.(Statement)
	reads := make(Txn, len(statement))
	for i, account := range statement {
		reads[i] = Step{Read, account.Key, account.Balance}
	}
	if r.Outcome == history.Succeeded && len(reads) == 0 {
		reads = Txn{{Read, "every account", history.Show(r.Value)}}
	}
	return history.Line{F: "txn", Value: reads}
}

// Record implements [history.Recorder].
func (g Get) Record(r history.Result) history.Line {
	return history.Line{F: "txn", Value: Txn{{Read, g.Key, r.Value}}}
}

// Validate refuses a scripted transfer that does not move some money between two accounts.
func (t Transfer) Validate(c *sim.Config) error {
	switch {
	case t.From == "" || t.To == "" || t.Amount <= 0:
		return errors.New("a transfer needs two accounts and an amount above 0, such as {from: x, to: y, amount: 10}")
	case t.From == t.To:
		return fmt.Errorf("a transfer needs two different accounts, but both are %s", t.From)
	case t.Amount > mostMoney:
		return fmt.Errorf("the amount %d is too large; the limit is %d", t.Amount, mostMoney)
	}
	return cmp.Or(validateAccount(c, t.From), validateAccount(c, t.To))
}

// Validate refuses a scripted get of anything but an account.
func (g Get) Validate(c *sim.Config) error {
	if g.Key == "" {
		return errors.New("the key is missing; add one, such as key: x")
	}
	return validateAccount(c, g.Key)
}

func validateAccount(c *sim.Config, key string) error {
	if keys := Keys(c); !slices.Contains(keys, key) {
		return fmt.Errorf("there is no account %q; use one of %s, or list it in the option balances", key, strings.Join(keys, ", "))
	}
	return nil
}

// Account is a key and its balance.
type Account struct {
	Key     string
	Balance int
}

// Statement is the balances of some accounts. In files it is a mapping, such as {x: 70, y: 130}.
type Statement []Account

// Total returns the sum of the balances.
func (s Statement) Total() int {
	total := 0
	for _, account := range s {
		total += account.Balance
	}
	return total
}

func (s Statement) String() string {
	pairs := make([]string, len(s))
	for i, account := range s {
		pairs[i] = fmt.Sprintf("%s=%d", account.Key, account.Balance)
	}
	return "{" + strings.Join(pairs, " ") + "}"
}

// MarshalJSON writes the statement as an object.
func (s Statement) MarshalJSON() ([]byte, error) {
	balances := make(map[string]int, len(s))
	for _, account := range s {
		balances[account.Key] = account.Balance
	}
	return json.Marshal(balances)
}
