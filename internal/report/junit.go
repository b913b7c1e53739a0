package report

import (
	"encoding/xml"
	"fmt"
	"io"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes the sweep as a JUnit report: a case for each failure, one that is an error if any
// run was inconclusive, and one for all the runs that passed.
func (s *Sweep) JUnit(w io.Writer) error {
	suite := junitSuite{Name: s.Target, Failures: len(s.Failures)}
	for _, f := range s.Failures {
		text := fmt.Sprintf("%s\nreplay: %s --seed %d\n", f.Message, s.Replay, f.Seed)
		if f.File != "" {
			text += "scenario: " + f.File + "\n"
		}
		suite.Cases = append(suite.Cases, junitCase{Name: fmt.Sprintf("seed %d", f.Seed), Class: s.Target, Failure: &junitProblem{f.Property, f.Message, text}})
	}
	if len(s.InconclusiveRuns) > 0 {
		problem := &junitProblem{Type: "inconclusive", Message: s.InconclusiveRuns[0].Reason}
		for _, undecided := range s.InconclusiveRuns {
			problem.Text += fmt.Sprintf("seed %d: %s\n", undecided.Seed, undecided.Reason)
		}
		suite.Errors++
		suite.Cases = append(suite.Cases, junitCase{Name: Count(s.Inconclusive, "inconclusive run"), Class: s.Target, Error: problem})
	}
	if passed := s.Runs - s.Failed - s.Inconclusive; passed > 0 {
		suite.Cases = append(suite.Cases, junitCase{Name: "seeds that passed", Class: s.Target})
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
