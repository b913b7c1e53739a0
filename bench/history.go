//go:build unix

package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/simrun/simrun/internal/files"
	"github.com/simrun/simrun/internal/report"
)

// longHistory has Raft record the histories, with ten clients on 100 keys and a crash now and then.
func longHistory() {
	folder := build("./cmd/simrun")
	defer func() { _ = os.RemoveAll(folder) }()
	simrun, scenario, recorded := filepath.Join(folder, "simrun"), filepath.Join(folder, "long.yaml"), filepath.Join(folder, "long.jsonl")
	heading("Operations", "CPU-seconds", "Against the first", "Peak memory")
	var first float64
	for _, ops := range []int{100_000, 1_000_000} {
		must(0, files.Write(scenario, func(w io.Writer) error {
			_, err := fmt.Fprintf(w, "protocol: raft\nworkload: {clients: 10, keys: 100, ops: %d, retries: 0}\nsteps:\n", ops)
			for second := 20; second < ops/1000 && err == nil; second += 20 {
				_, err = fmt.Fprintf(w, "  - {at: %ds, crash: leader, for: 1s}\n", second)
			}
			return err
		}))
		must(0, exec.Command(simrun, "run", scenario, "--history", recorded).Run())
		var times []float64
		peak := 0
		for range max(1, 500_000/ops) { // a short measurement is noisier
			command := exec.Command(simrun, "check", recorded)
			command.Env = append(os.Environ(), "GOMAXPROCS=1")
			if output, err := command.CombinedOutput(); err != nil {
				log.Fatalf("%v: %s", err, output)
			}
			times = append(times, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())
			peak = max(peak, peakMegabytes(command.ProcessState))
		}
		seconds := median(times)
		if first == 0 {
			first = seconds
		}
		fmt.Printf("| %s | %.2f | %.1f | %d MB |\n", report.Number(ops), seconds, seconds/first, peak)
	}
}

func peakMegabytes(process *os.ProcessState) int {
	peak := int(process.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" { // which counts bytes
		peak >>= 10
	}
	return peak >> 10
}
