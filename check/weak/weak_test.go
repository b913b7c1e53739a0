package weak_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simrun/simrun/check"
	"github.com/simrun/simrun/check/weak"
	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/random"
	"github.com/simrun/simrun/workload/kv"
)

func Example() {
	ops := []history.Op{
		{Client: "c1", Process: 1, Input: kv.Put{Key: "x", Value: 1}, Result: history.OK(nil), Call: 1, Return: 2},
		{Client: "c1", Process: 1, Input: kv.Get{Key: "x"}, Result: history.OK(nil), Call: 3, Return: 4},
	}
	fmt.Println(kv.Workload.Check(weak.MonotonicReads, ops, check.Options{}).Verdict)
	fmt.Println(kv.Workload.Check(weak.ReadYourWrites, ops, check.Options{}).Message)
	// Output:
	// ok
	// c1 read x=null at event 4, which is older than what it had written: c1 put x=1, then read x=null
}

func judge(model string, ops []history.Op) check.Finding {
	return kv.Workload.Check(model, ops, check.Options{})
}

// script makes a history from words such as 1wx5: process 1 writes x=5. The verbs are w, r, f (a
// final read), c (compare-and-set, with two values) and n (one that fails, with a third that it
// saw). The value 0 is null, and a closing ? takes the answer away.
func script(text string) (ops []history.Op) {
	for i, word := range strings.Fields(text) {
		value := func(at int) any {
			if n, _ := strconv.Atoi(word[at : at+1]); n > 0 {
				return n
			}
			return nil
		}
		key := word[2:3]
		op := history.Op{Client: "c" + word[:1], Process: int(word[0] - '0'), Result: history.OK(nil), Call: 2*i + 1, Return: 2*i + 2}
		switch word[1] {
		case 'w':
			op.Input = kv.Put{Key: key, Value: value(3)}
		case 'r', 'f':
			op.Input, op.Result, op.Final = kv.Get{Key: key}, history.OK(value(3)), word[1] == 'f'
		case 'c':
			op.Input = kv.CAS{Key: key, From: value(3), To: value(4)}
		case 'n':
			op.Input, op.Result = kv.CAS{Key: key, From: value(3), To: value(4)}, history.Fail(value(5))
		}
		if strings.HasSuffix(word, "?") {
			op.Result = history.Result{}
		}
		ops = append(ops, op)
	}
	return ops
}

func TestAnomaliesBreakTheModelsThatForbidThem(t *testing.T) {
	upToSession := []string{weak.Sequential, weak.Causal, weak.Session}
	for _, anomaly := range []struct {
		name, history string
		breaks        []string
	}{
		{"a stale read by another process", "1wx1 2rx0", nil},
		{"a write that lands after its timeout", "1wx1? 2wx2 3rx2 3rx1", nil},
		{"each misses the other's write", "1wx1 2wy1 1ry0 2rx0", upToSession[:1]},
		{"two readers see two keys change in opposite orders", "1wx1 2wy1 3rx1 3ry0 4ry1 4rx0", upToSession[:1]},
		{"two swaps win", "1cx01 2cx02", upToSession[:1]},
		{"a cause two readers back is missed", "1wx1 2rx1 2wy1 3ry1 3wz1 4rz1 4rx0", upToSession[:2]},
		{"a comment without its post", "1wx1 2rx1 2wy1 3ry1 3rx0", upToSession},
		{"keys order two writers differently", "1wx1 1wy1 2wy2 2wx2 1ry2 2rx1", upToSession},
		{"an own write is missed", "1wx1 1wx2 1rx1", append(upToSession, weak.ReadYourWrites)},
		{"each keeps the other's write", "1wx1 2wx2 1rx2 2rx1", append(upToSession, weak.ReadYourWrites)},
		{"a read goes back", "1wx1 1wx2 2rx2 2rx1", append(upToSession, weak.MonotonicReads)},
		{"a failed swap goes back", "1wx1? 2rx1 2nx560", append(upToSession, weak.MonotonicReads)},
		{"the second write without the first", "1wx1 1wy1 2ry1 2rx0", append(upToSession, weak.MonotonicWrites)},
		{"a value from nowhere", "1rx7", ordering},
		{"a value from the reader's future", "1rx1 1wx1", ordering},
		{"a swap that fails for no reason", "1nx010", ordering},
	} {
		for _, model := range ordering {
			want := check.OK
			if slices.Contains(anomaly.breaks, model) {
				want = check.Violation
			}
			assert.Equal(t, want, judge(model, script(anomaly.history)).Verdict, "%s: %s", model, anomaly.name)
		}
	}
}

func TestAViolationIsToldByTheOperationsThatProveIt(t *testing.T) {
	for _, c := range []struct {
		model, history, message string
		atFault                 []int
	}{
		{weak.Sequential, "3wz1 1wx1 2wy1 1rz1 1ry0 2rx0 3rx1",
			"c2 read x=null at event 12, which no one order of the operations explains: c1 put x=1, then read y=null; c2 put y=1, then read x=null", []int{11, 3, 5, 9}},
		{weak.Sequential, "1cx01 2cx02",
			"c2's cas x null->2 found null at event 4, which no one order of the operations explains: c1 did cas x null->1; c2 did cas x null->2", []int{3, 1}},
		{weak.Causal, "1wx1? 2rx1 2wz5 2wy2 3ry2 3rx0",
			"c3 read x=null at event 12, and missed a write that causally precedes that read: c1 sent put x=1; c2 read x=1, then put y=2; c3 read y=2, then read x=null", []int{11, 1, 3, 7, 9}},
		{weak.MonotonicReads, "1wx1 1wx2 2rx1 2rx2 2ry0 2rx1",
			"c2 read x=1 at event 12, which is older than what it had read: c1 put x=1, then put x=2; c2 read x=2, then read x=1", []int{11, 1, 3, 7}},
		{weak.Session, "1rx1 1wx1",
			"c1 read x=1 at event 2, a value that was written only in consequence of that read: c1 read x=1, then put x=1", []int{1, 3}},
		{weak.Eventual, "1wx1 2wx2 3fx1 3fx1 3fx2", "the final reads of x disagree: c3 read x=1 at event 6, but c3 read x=2 at event 10", []int{9, 5}},
		{weak.Eventual, "1wx1 3fx0 3fx0", "every final read found x=null, but c1's put x=1 had finished at event 2", []int{3, 1}},
		{weak.Eventual, "3fx1 3fx1 1wx1", "c3 read x=1 at event 2, but nobody had written that value", []int{1}},
	} {
		assert.Equal(t, check.Finding{Verdict: check.Violation, Message: c.message, AtFault: c.atFault}, judge(c.model, script(c.history)))
	}
}

func TestAHistoryThatAllowsNoAnswerSaysWhy(t *testing.T) {
	for _, c := range []struct{ model, history, reason string }{
		{weak.Causal, "1wx1 1wx2 1wx1 2rx2 2rx1", "more than once"},
		{weak.Session, "1wx1 1wx0 1wx2 2rx0", "more than once"},
		{weak.Sequential, "1wx1? 1rx0", "a fresh process"},
		{weak.Eventual, "1wx1 2rx1", "no answered final reads"},
		{weak.Eventual, "1wx1 1wy1 2fx1", "y was written but has no final read"},
		{weak.Eventual, "1wx1 2fx1 2fx1?", "had no answer"},
		{weak.Eventual, "1wx1 2fx1 1wx2 2fx2", "overlaps the final reads"},
	} {
		finding := judge(c.model, script(c.history))
		assert.Equal(t, check.Inconclusive, finding.Verdict, c.history)
		assert.Contains(t, finding.Message, c.reason)
	}
}

func TestOtherOperationsAndValuesAreInconclusive(t *testing.T) {
	type Append struct{ Text string }
	for _, input := range []any{Append{"a"}, kv.Put{Key: "x", Value: []int{1}}} {
		for model := range kv.Workload.Weaker {
			finding := judge(model, []history.Op{{Input: input, Result: history.OK(nil), Call: 1, Return: 2}})
			assert.Equal(t, check.Inconclusive, finding.Verdict)
			assert.Contains(t, finding.Message, "judges only get, put and cas")
		}
	}
}

func TestRepeatedValuesDoNotHideAnAnswer(t *testing.T) {
	assert.Equal(t, check.OK, judge(weak.Causal, script("1wx1 1wx2 1wx1 2rx1")).Verdict, "it is linearizable")
	assert.Equal(t, check.Violation, judge(weak.Causal, script("1wx1 1wx1 2rx1 2wy1 2ry0")).Verdict)
}

func TestASpentBudgetOrAStoppedPulseIsNeverAPass(t *testing.T) {
	stream := random.New(1)
	ops := world{ops: 20_000, clients: 5, keys: 3, lag: 3, inOrder: true}.simulate(&stream)
	for _, model := range ordering {
		spent := kv.Workload.Check(model, ops[:200], check.Options{Budget: 100})
		assert.Equal(t, check.Inconclusive, spent.Verdict, model)
		assert.Contains(t, spent.Message, "budget of 100 steps")

		stopped := kv.Workload.Check(model, ops, check.Options{Pulse: func() bool { return false }})
		assert.Equal(t, check.Finding{Verdict: check.Inconclusive, Message: "the check was interrupted"}, stopped, model)
	}
}
