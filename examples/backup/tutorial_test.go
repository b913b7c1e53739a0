package main

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const tutorialPath = "../../docs/tutorial.md"

var (
	update = flag.Bool("update", false, "rewrite the output that the tutorial shows")
	blocks = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	// What differs between machines: how long a test took, and the line that it failed on.
	timings = regexp.MustCompile(`(?m) \(\d+\.\d+s\)$|\t\d+\.\d+s$|\t\(cached\)$`)
)

// TestTutorial does what the tutorial says, in a copy of this folder, and compares the output.
// Go blocks are excerpts of store.go or, if they are whole files, the test; diff blocks change
// store.go; console blocks are commands and what they print.
func TestTutorial(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles the example several times")
	}
	tutorial := read(t, tutorialPath)
	dir := workspace(t)
	store := filepath.Join(dir, "store.go")
	rewritten := blocks.ReplaceAllStringFunc(tutorial, func(block string) string {
		parts := blocks.FindStringSubmatch(block)
		switch language, body := parts[1], parts[2]; {
		case language == "go" && strings.HasPrefix(body, "package"):
			write(t, filepath.Join(dir, "store_test.go"), body)
		case language == "go":
			assert.Contains(t, read(t, store), body)
		case language == "diff":
			write(t, store, patch(t, read(t, store), body))
		case language == "console":
			return "```console\n" + session(t, dir, body) + "```"
		}
		return block
	})
	if *update {
		write(t, tutorialPath, rewritten)
		return
	}
	assert.Equal(t, tutorial, rewritten, "run this test with -update, and read the tutorial again")

	// However the output changes, the story must stay the same.
	verdicts := regexp.MustCompile(`(?m)^(ok|FAIL) *\t`).FindAllString(rewritten, -1)
	assert.Equal(t, []string{"FAIL\t", "FAIL\t", "FAIL\t", "ok  \t"}, verdicts)
	assert.Contains(t, rewritten, "trying 1,000 more noise seeds")
}

// workspace returns a module that holds the example, and gets simrun from this checkout.
func workspace(t *testing.T) string {
	dir := t.TempDir()
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	quoted, _ := json.Marshal(root)
	const simrun = "github.com/simrun/simrun"
	module := strings.Replace(read(t, "../../go.mod"), "module "+simrun, "module backup", 1)
	write(t, filepath.Join(dir, "go.mod"), module+"\nrequire "+simrun+" v0.0.0\nreplace "+simrun+" => "+string(quoted)+"\n")
	write(t, filepath.Join(dir, "go.sum"), read(t, "../../go.sum"))
	for _, name := range []string{"main.go", "store.go"} {
		write(t, filepath.Join(dir, name), read(t, name))
	}
	return dir
}

func patch(t *testing.T, source, diff string) string {
	var before, after strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	require.Contains(t, source, before.String())
	return strings.Replace(source, before.String(), after.String(), 1)
}

func session(t *testing.T, dir, body string) (transcript string) {
	for line := range strings.Lines(body) {
		if script, ok := strings.CutPrefix(line, "$ "); ok {
			command := exec.CommandContext(t.Context(), "sh", "-c", script)
			command.Dir, command.Env = dir, []string{"GOWORK=off"}
			for _, variable := range os.Environ() {
				if !strings.HasPrefix(variable, "SIMRUN_") {
					command.Env = append(command.Env, variable)
				}
			}
			output, _ := command.CombinedOutput()
			transcript += line + regexp.MustCompile(`(?m) +$`).ReplaceAllString(timings.ReplaceAllString(string(output), ""), "")
		}
	}
	return transcript
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}
