//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/simrun/simrun/internal/report"
	"github.com/simrun/simrun/protocols"
	"github.com/simrun/simrun/scenarios"
	"github.com/simrun/simrun/search"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

const (
	pairs        = 7
	steadyWrites = 50_000
)

// build compiles commands into a new folder.
func build(packages ...string) (folder string) {
	folder = must(os.MkdirTemp("", "simrun-bench"))
	command := exec.Command("go", append([]string{"build", "-o", folder}, packages...)...)
	command.Stderr = os.Stderr
	must(0, command.Run())
	return folder
}

// timed runs a command on one thread, reads its JSON, and returns its CPU seconds.
func timed(result any, program string, args ...string) float64 {
	command := exec.Command(program, args...)
	command.Env, command.Stderr = append(os.Environ(), "GOMAXPROCS=1"), os.Stderr
	must(0, json.Unmarshal(must(command.Output()), result))
	return (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
}

func steady() {
	folder := build("./cmd/simrun", "./bench/etcdloop")
	defer func() { _ = os.RemoveAll(folder) }()
	heading("Protocol", "Writes per CPU-second", "Against the bare loop", "Range", "Messages a write")
	for _, protocol := range []string{"raft", "etcd-raft"} {
		var ours report.Run
		var ratios, seconds []float64
		for range pairs {
			var theirs struct{}
			theirSeconds := timed(&theirs, filepath.Join(folder, "etcdloop"), "-writes", fmt.Sprint(steadyWrites))
			seconds = append(seconds, timed(&ours, filepath.Join(folder, "simrun"), "run", "bench/steady.yaml", "--protocol", protocol, "--json"))
			ratios = append(ratios, theirSeconds/seconds[len(seconds)-1])
		}
		if ours.Stats.OpsOK < steadyWrites {
			log.Fatalf("%s did only %d writes", protocol, ours.Stats.OpsOK)
		}
		fmt.Printf("| `%s` | %s | %.2f | %.2f to %.2f | %.1f |\n", protocol, report.Number(int(steadyWrites/median(seconds))/100*100),
			median(ratios), slices.Min(ratios), slices.Max(ratios), float64(ours.Stats.Messages)/steadyWrites)
	}
}

// bouncer does what bench/floor does: it passes each message on to a random peer.
type bouncer struct{ env *sim.Env }

func (b bouncer) Receive(_ sim.NodeID, msg sim.Message) {
	peers := b.env.Peers()
	b.env.Send(peers[b.env.Rand().IntN(len(peers))], msg)
}

func engine() {
	folder := build("./bench/floor")
	defer func() { _ = os.RemoveAll(folder) }()
	p := &sim.Protocol{Name: "bounce", Workload: kv.Workload, Boot: func(env *sim.Env) sim.Node {
		for range 10 {
			bouncer{env}.Receive(0, new([8]uint64))
		}
		return bouncer{env}
	}}
	s := sim.NewScenario(p)
	s.Nodes.Total, s.Workload.Clients, s.Settle, s.Duration = 5, 0, 0, 5*time.Minute
	var ours, ratios []float64
	for range pairs {
		var floor struct {
			Cost float64 `json:"ns_per_event"`
		}
		timed(&floor, filepath.Join(folder, "floor"), "-events", "5000000")
		var result *sim.Result
		cost := 1e9 * cpuSeconds(func() { result = must(sim.Run(p, s, sim.RunOptions{})) }) / float64(result.Stats.Events)
		ours, ratios = append(ours, cost), append(ratios, cost/floor.Cost)
	}
	heading("Nanoseconds an event", "Against the floor")
	fmt.Printf("| %.0f | %.2f |\n", median(ours), median(ratios))
}

func sweeps() {
	const rounds, seedsPerRound = 5, 600
	totals, seconds := make([]*search.Summary, len(protocols.All)), make([]float64, len(protocols.All))
	for round := range uint64(rounds) {
		for i, p := range protocols.All {
			searcher, template := open(p.Name, scenarios.Overrides{})
			plan := search.Plan{Seeds: search.Seeds{First: round*seedsPerRound + 1, Last: (round + 1) * seedsPerRound}}
			if round == 0 {
				totals[i] = search.NewSummary(p)
			}
			seconds[i] += cpuSeconds(func() { totals[i].Merge(must(searcher.Sweep(context.Background(), template, plan))) })
		}
	}
	heading("Protocol", "Events a run", "Operations a run", "Answered", "Runs per CPU-second", "Events per CPU-second, against `raft`")
	speed := func(i int) float64 { return float64(totals[i].Stats.Events) / seconds[i] }
	for i, p := range protocols.All {
		stats, runs := totals[i].Stats, int64(totals[i].Runs)
		fmt.Printf("| `%s` | %s | %d | %d%% | %s | %.2f |\n", p.Name, report.Number(stats.Events/runs), stats.Ops()/runs,
			100-100*stats.OpsUnknown/stats.Ops(), report.Number(int(float64(runs)/seconds[i])), speed(i)/speed(0))
	}
}

func shrink() {
	const failures = 20
	heading("Target", "Steps", "Operations", "Nodes", "Events", "CPU-seconds")
	for _, target := range []string{"raft --set reads=local", "etcd-raft --set reads=lease", "threepc --set termination=timeout", "paxos --bug ignore-accepted-value"} {
		if !wanted(target) {
			continue
		}
		words := strings.Fields(target)
		overrides := scenarios.Overrides{Set: words[2:]}
		if words[1] == "--bug" {
			overrides = scenarios.Overrides{Bugs: words[2:]}
		}
		searcher, template := open(words[0], overrides)
		var before, after []search.Size
		var seconds []float64
		for seed := uint64(1); len(seconds) < failures; seed++ {
			failed := &search.Trial{Scenario: must(search.Generate(searcher.Protocol, template, seed))}
			if failed.Result = must(sim.Run(searcher.Protocol, failed.Scenario, sim.RunOptions{})); failed.Result.Violation == nil {
				continue
			}
			var small *search.Trial
			seconds = append(seconds, cpuSeconds(func() { small = must(searcher.Shrink(context.Background(), failed)) }))
			before, after = append(before, search.SizeOf(searcher.Protocol, failed)), append(after, search.SizeOf(searcher.Protocol, small))
		}
		b, a := medianSize(before), medianSize(after)
		fmt.Printf("| `%s` | %d → %d | %d → %d | %d → %d | %s → %s | %.2f |\n", target, b.Steps, a.Steps, b.Ops, a.Ops, b.Nodes, a.Nodes,
			report.Number(b.Events), report.Number(a.Events), median(seconds))
	}
}

func medianSize(sizes []search.Size) search.Size {
	var steps, ops, nodes []int
	var events []int64
	for _, size := range sizes {
		steps, ops, nodes, events = append(steps, size.Steps), append(ops, size.Ops), append(nodes, size.Nodes), append(events, size.Events)
	}
	return search.Size{Steps: median(steps), Ops: median(ops), Nodes: median(nodes), Events: median(events)}
}

func viewer() {
	command := exec.Command("node", "browser/bench.js")
	command.Dir, command.Stdout, command.Stderr = "internal/view", os.Stdout, os.Stderr
	must(0, command.Run())
}
