package report

import (
	"fmt"
	"path/filepath"

	"github.com/simrun/simrun/internal/files"
	"github.com/simrun/simrun/internal/roundtrip"
	"github.com/simrun/simrun/scenarios"
	"github.com/simrun/simrun/search"
	"github.com/simrun/simrun/sim"
)

// FailurePath returns where the failure of a seed is saved, without an extension.
func FailurePath(folder string, s *sim.Scenario) string {
	return filepath.Join(folder, fmt.Sprintf("%s-%d", files.SafeName(s.Protocol), s.Seed))
}

// SaveScenario writes a scenario with all its settings.
func SaveScenario(path string, p *sim.Protocol, s *sim.Scenario) error {
	return save(path, p, s, scenarios.Explicit)
}

// SaveFailure writes the scenario of a run that failed, with a record of the failure in place of
// any expectations. If an expectation is what failed, they stay, so that the file fails again.
func SaveFailure(path string, p *sim.Protocol, failed *search.Trial, detail scenarios.Detail) error {
	s := failed.Scenario
	if failure := failed.Result.Failure; failure.Property != sim.Expect {
		s = s.WithoutExpectations()
		s.Found = &sim.Found{Property: failure.Property, Fingerprint: failed.Result.Fingerprint}
	}
	return save(path, p, s, detail)
}

func save(path string, p *sim.Protocol, s *sim.Scenario, detail scenarios.Detail) error {
	if err := roundtrip.Check(p, s.Steps); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return files.WriteBytes(path, scenarios.Format(p, s, detail))
}
