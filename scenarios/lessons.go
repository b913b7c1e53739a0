package scenarios

import (
	"embed"
	"slices"
	"strings"
)

//go:embed lessons
var lessonFiles embed.FS

// Lessons returns the built-in lessons of the reader's protocols, in teaching order.
func (r Reader) Lessons() []*File {
	entries, _ := lessonFiles.ReadDir("lessons")
	var lessons []*File
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".yaml")
		text, _ := lessonNamed(name)
		// Another program's protocols have no lessons here.
		if lesson, err := (Reader{Protocols: r.Protocols}).Parse(name, text); err == nil {
			lessons = append(lessons, lesson)
		}
	}
	slices.SortStableFunc(lessons, func(a, b *File) int { return placeInCourse(a.Name) - placeInCourse(b.Name) })
	return lessons
}

func lessonNamed(name string) ([]byte, bool) {
	text, err := lessonFiles.ReadFile("lessons/" + strings.ToLower(name) + ".yaml")
	return text, err == nil
}

// course is the order in which the lessons build on each other. NAME-fixed follows NAME.
var course = []string{
	"three-outcomes", "raft-election", "raft-write-path", "raft-split-vote", "raft-failover", "raft-split-brain", "raft-four-nodes",
	"raft-partial-partition", "raft-figure-8",
	"raft-stale-read", "raft-read-index", "raft-follower-read", "raft-lease-read", "raft-lease-drift", "raft-paused-leader",
	"last-ticket", "etcd-lease-read",
	"paxos-choose-master", "paxos-adopt-value", "paxos-duel", "paxos-lossy", "paxos-half-quorum", "multipaxos-takeover",
	"twopc-bank-transfer", "twopc-rollback", "twopc-slow-participant", "twopc-partial-commit", "twopc-blocking",
	"threepc-coordinator-crash", "threepc-split-brain", "threepc-quorum",
	"naive-divergence", "eventual-convergence", "sync-vs-async", "cap-partition", "shop-stock",
	"read-your-writes", "monotonic-reads", "monotonic-writes", "post-and-comment", "sequential-not-linearizable",
}

func placeInCourse(name string) int {
	base, isFixed := strings.CutSuffix(name, "-fixed")
	place := slices.Index(course, base)
	if place < 0 {
		place = len(course)
	}
	if isFixed {
		return 2*place + 1
	}
	return 2 * place
}
