// Package spec holds the facts and monitors of Paxos and Multi-Paxos, so that any implementation
// gets the same checks as the built-in ones.
//
// A protocol that decides one value declares [Facts] and [Monitors], and must report [Requested],
// [Preparing], [Promised], [Accepted] and [Learned]. One that keeps a log declares [LogFacts] and
// [LogMonitors], and reports [SlotAccepted] and [Applied] in place of the last two. The other facts
// narrate a run and give faults something to aim at.
package spec

import "github.com/simrun/simrun/sim"

// Ballot numbers one attempt to have a value chosen. No two proposers share one, and 0 is none.
type Ballot int

// Value is what is agreed on. Values are compared with ==, and nil is none.
type Value = any

// NoOp is the value that fills a gap in a log. It is the only one that needs no [Requested].
type NoOp struct{}

func (NoOp) String() string { return "no-op" }

// The details of the facts.
type (
	// Attempt is a ballot.
	Attempt struct{ Ballot Ballot }
	// Preemption is a ballot and the higher one that ended it.
	Preemption struct{ Ballot, By Ballot }
	// Decree is a value.
	Decree struct{ Value Value }
	// Proposal is a value under a ballot.
	Proposal struct {
		Ballot Ballot
		Value  Value
	}
	// SlotProposal is a proposal for one slot of a log. Slots count from 1.
	SlotProposal struct {
		Slot   int
		Ballot Ballot
		Value  Value
	}
	// Entry is the value of a slot.
	Entry struct {
		Slot  int
		Value Value
	}
	// Span is the slots from First to Last.
	Span struct{ First, Last int }
)

// Facts of both forms.
var (
	Requested = sim.NewRoutineFact[Decree]("Requested", "a proposer took up a client's value")
	// Preparing is reported once for a ballot, just before its first prepare leaves.
	Preparing = sim.NewFact[Attempt]("Preparing", "a proposer began phase 1 of a new ballot")
	// Promised is reported once the promise is on disk, just before the answer leaves.
	Promised  = sim.NewFact[Attempt]("Promised", "an acceptor promised to refuse all lower ballots")
	Preempted = sim.NewFact[Preemption]("Preempted", "a proposer gave up its ballot on hearing of a higher one")
)

// Facts of deciding one value.
var (
	Adopted  = sim.NewFact[Proposal]("Adopted", "a proposer took over the highest proposal that the promises reported")
	Proposed = sim.NewFact[Proposal]("Proposed", "a proposer won a quorum of promises and began phase 2")
	// Accepted is reported between the write and its sync. The monitors count it once the disk has
	// made that write safe, or a crash has happened to keep it.
	Accepted = sim.NewFact[Proposal]("Accepted", "an acceptor wrote a proposal, which counts once it is on disk")
	Chosen   = sim.NewFact[Proposal]("Chosen", "a proposer heard that a quorum had accepted its proposal")
	// Learned is reported again after each restart, since the monitors take a crash to erase it.
	Learned = sim.NewFact[Decree]("Learned", "a node found out which value was chosen")
)

// Facts of keeping a log.
var (
	Elected   = sim.NewFact[Attempt]("Elected", "a proposer won a quorum of promises, for all slots to come")
	Recovered = sim.NewFact[SlotProposal]("Recovered", "a new leader took over the highest proposal reported for an open slot")
	FilledGap = sim.NewFact[Entry]("FilledGap", "a new leader proposed a no-op for an open slot that no promise reported")
	// SlotAccepted is reported between the write and its sync, as Accepted is.
	SlotAccepted = sim.NewRoutineFact[SlotProposal]("SlotAccepted", "an acceptor wrote a proposal for a slot, which counts once it is on disk")
	SlotChosen   = sim.NewRoutineFact[SlotProposal]("SlotChosen", "a leader heard that a quorum had accepted its proposal for a slot")
	// Applied is reported in the order of slots, and again for what a restarted node replays.
	Applied  = sim.NewRoutineFact[Entry]("Applied", "a node applied the chosen value of its next slot")
	CaughtUp = sim.NewFact[Span]("CaughtUp", "a node that had asked was told chosen values that it lacked")
)

// Facts is for a protocol that decides one value.
var Facts = []sim.AnyFact{Requested, Preparing, Promised, Preempted, Adopted, Proposed, Accepted, Chosen, Learned}

// LogFacts is for a protocol that keeps a log.
var LogFacts = []sim.AnyFact{Requested, Preparing, Promised, Preempted, Elected, Recovered, FilledGap, SlotAccepted, SlotChosen, Applied, CaughtUp}
