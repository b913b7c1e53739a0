package txn_test

import (
	"fmt"

	"github.com/simrun/simrun/check"
	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/workload/txn"
)

// An audit that overlaps a transfer may see it or not, but never half of it.
func Example() {
	ops := []history.Op{
		{Client: "c1", Call: 1, Return: 4, Input: txn.Transfer{From: "x", To: "y", Amount: 30}, Result: history.OK(nil)},
		{Client: "c2", Call: 2, Return: 3, Input: txn.Audit{}, Result: history.OK(txn.Statement{{"x", 70}, {"y", 100}})},
	}
	finding := txn.Model{Initial: 100}.Linearizable(ops, check.Options{})
	fmt.Println(finding.Verdict)
	fmt.Println(finding.Message)
	// Output:
	// violation
	// c2 read x=70 at event 3, but the transactions that had finished before it began left x=100, and no order with the 1 still under way explains it
}
