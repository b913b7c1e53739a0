//go:build unix

package main

import (
	"fmt"

	"github.com/simrun/simrun/internal/report"
)

// longHistory has Raft record the histories, with ten clients on 100 keys and a crash now and then.
func longHistory() {
	folder := build("./cmd/simrun")
	defer folder.remove()
	recorded := folder.path("long.jsonl")
	heading("Operations", "CPU-seconds", "Against the first", "Peak memory")
	var first float64
	for _, ops := range []int{100_000, 1_000_000} {
		scenario := fmt.Sprintf("protocol: raft\nworkload: {clients: 10, keys: 100, ops: %d, retries: 0}\nsteps:\n", ops)
		for second := 20; second < ops/1000; second += 20 {
			scenario += fmt.Sprintf("  - {at: %ds, crash: leader, for: 1s}\n", second)
		}
		folder.measure(1, new(struct{}), "simrun", "run", folder.write("long.yaml", scenario), "--history", recorded, "--json")
		seconds, peak, times := 0.0, 0, 1_000_000/ops // as long in all for either size, to meet as much noise
		for range times {
			spent := folder.measure(1, new(struct{}), "simrun", "check", recorded, "--json")
			seconds, peak = seconds+spent.cpuSeconds/float64(times), max(peak, spent.peakMegabytes)
		}
		if first == 0 {
			first = seconds
		}
		fmt.Printf("| %s | %.2f | %.1f | %d MB |\n", report.Number(ops), seconds, seconds/first, peak)
	}
}
