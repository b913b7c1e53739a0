package spec

import (
	"slices"

	"github.com/simrun/simrun/sim"
)

// claim is a log that a node was elected with, or committed, in a term.
type claim struct {
	node sim.NodeID
	term int
	log  prefix
}

// completeness compares elections and commits by term, not by time: votes and acknowledgements can
// be so late that a node wins, or commits, long after its term has passed.
type completeness struct {
	watch     *sim.Watch
	logs      *logs
	elections []claim // by rising term
	commits   []claim // by rising index, the last of each term
}

func watchCompleteness(w *sim.Watch) {
	c := &completeness{watch: w, logs: sim.Shared(w, followLogs)}
	Elected.Watch(w, c.elected)
	Committed.Watch(w, c.committed)
}

func (c *completeness) elected(node sim.NodeID, e Election) {
	election := claim{node, e.Term, c.logs.of[node]}
	c.elections = slices.Insert(c.elections, c.electedAfter(e.Term), election)
	for _, commit := range slices.Backward(c.commits) {
		if commit.term < e.Term {
			c.compare(election, commit)
			return
		}
	}
}

func (c *completeness) committed(node sim.NodeID, p Progress) {
	commit := claim{node, p.Term, c.logs.of[node].upTo(p.Index)}
	if commit.log.index != p.Index {
		c.watch.Failf("%v committed index %d, but its log ends with %v", node, p.Index, commit.log)
		return
	}
	for _, election := range c.elections[c.electedAfter(p.Term):] {
		c.compare(election, commit)
	}
	switch last := len(c.commits) - 1; {
	case last >= 0 && c.commits[last].log.index >= p.Index:
	case last >= 0 && c.commits[last].term == p.Term:
		c.commits[last] = commit
	default:
		c.commits = append(c.commits, commit)
	}
}

// electedAfter returns the place of the first election of a later term.
func (c *completeness) electedAfter(term int) int {
	i := len(c.elections)
	for i > 0 && c.elections[i-1].term > term {
		i--
	}
	return i
}

func (c *completeness) compare(election, commit claim) {
	if !election.log.holds(commit.log) {
		c.watch.Failf("%v was elected in term %d without %v, which %v committed in term %d",
			election.node, election.term, commit.log, commit.node, commit.term)
	}
}
