package history_test

import (
	"os"

	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/workload/kv"
)

type Lock struct{ Name string }

func ExampleWrite() {
	_ = history.Write(os.Stdout, []history.Op{
		{Client: "c1", Process: 1, Call: 1, Return: 3, Start: 5, End: 7, Input: kv.Put{Key: "x", Value: 1}},
		{Client: "c2", Process: 2, Call: 2, Return: 4, Start: 6, End: 8, Input: kv.CAS{Key: "x", From: 7, To: 8}, Result: history.Fail(nil)},
		{Client: "c2", Process: 2, Call: 5, Return: 6, Start: 9, End: 10, Input: Lock{"door"}, Result: history.OK(3)},
	})
	// Output:
	// {"process":1,"client":"c1","type":"invoke","f":"put","key":"x","value":1,"time":5}
	// {"process":2,"client":"c2","type":"invoke","f":"cas","key":"x","value":[7,8],"time":6}
	// {"process":1,"client":"c1","type":"info","f":"put","key":"x","value":1,"time":7}
	// {"process":2,"client":"c2","type":"fail","f":"cas","key":"x","value":[7,8],"saw":null,"time":8}
	// {"process":2,"client":"c2","type":"invoke","f":"lock","value":{"Name":"door"},"time":9}
	// {"process":2,"client":"c2","type":"ok","f":"lock","value":3,"time":10}
}
