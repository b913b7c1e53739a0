//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// scratch is a folder of compiled commands and their input files.
type scratch string

// build compiles commands into a new folder.
func build(packages ...string) scratch {
	folder := must(os.MkdirTemp("", "simrun-bench"))
	command := exec.Command("go", append([]string{"build", "-o", folder}, packages...)...)
	command.Stderr = os.Stderr
	must(0, command.Run())
	return scratch(folder)
}

func (s scratch) path(name string) string { return filepath.Join(string(s), name) }

func (s scratch) remove() { must(0, os.RemoveAll(string(s))) }

// write returns the path of a new file.
func (s scratch) write(name, text string) string {
	must(0, os.WriteFile(s.path(name), []byte(text), 0o600))
	return s.path(name)
}

// cost is what a whole process took.
type cost struct {
	cpuSeconds, wallSeconds float64
	peakMegabytes           int // Linux reports no less than this process has, so measure memory first
}

// measure runs a command on that many threads, and reads its JSON into result.
func (s scratch) measure(threads int, result any, program string, args ...string) cost {
	command := exec.Command(s.path(program), args...)
	command.Env, command.Stderr = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", threads)), os.Stderr
	start := time.Now()
	output := must(command.Output())
	wall, process := time.Since(start), command.ProcessState
	must(0, json.Unmarshal(output, result))
	peak := int(process.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" { // which counts bytes
		peak >>= 10
	}
	return cost{(process.UserTime() + process.SystemTime()).Seconds(), wall.Seconds(), peak >> 10}
}
