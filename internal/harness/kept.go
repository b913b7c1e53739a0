package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/simrun/simrun/internal/suggest"
	"github.com/simrun/simrun/scenarios"
	"github.com/simrun/simrun/sim"
)

// Chosen returns the scenario that the environment asks for in place of the test's own, if it asks
// for one. The file is nil if that scenario is of another protocol.
func (h *Harness) Chosen() (file *scenarios.File, asked bool) {
	h.T.Helper()
	path := os.Getenv(EnvScenario)
	if path == "" {
		return nil, false
	}
	return h.Read(path), true
}

// Read reads a scenario file, which may leave out the protocol. It returns nil for a file that is
// no scenario or is of another protocol, unless it lies in a folder named after this one.
func (h *Harness) Read(path string) *scenarios.File {
	h.T.Helper()
	data, err := os.ReadFile(path)
	h.Must(err)
	p := h.Searcher.Protocol
	reader := scenarios.Reader{Protocols: []*sim.Protocol{p}}
	name, isScenario := identify(data)
	_, unknown := reader.Protocol(name)
	switch {
	case isScenario && name == "":
		reader.Instead = p
	case unknown != nil && !slices.Contains(strings.Split(filepath.ToSlash(filepath.Dir(path)), "/"), p.Name):
		h.T.Logf("%s is not run: it is no scenario of %s", path, p.Name)
		return nil
	}
	file, err := reader.Parse(path, data)
	h.Must(err)
	return file
}

// identify takes what is not even YAML for a scenario, so that the reader gets to say what is wrong.
func identify(data []byte) (protocol string, isScenario bool) {
	var document any
	if yaml.Load(data, &document) != nil {
		return "", true
	}
	settings, _ := document.(map[string]any)
	for key, value := range settings {
		if suggest.Same(key, "protocol") {
			protocol, _ = value.(string)
		}
		isScenario = isScenario || slices.Contains([]string{"protocol", "steps", "chaos", "found", "workload"}, strings.ToLower(key))
	}
	return strings.TrimSpace(protocol), isScenario
}
