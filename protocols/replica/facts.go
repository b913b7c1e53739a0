package replica

import "github.com/simrun/simrun/sim"

var (
	accepted  = sim.NewRoutineFact[change]("Accepted", "a node has a client's write on its disk, and no other node has it from there yet")
	applied   = sim.NewRoutineFact[change]("Applied", "a write is now what reads at this node see")
	discarded = sim.NewFact[conflict]("Discarded", "a write arrives and loses to one with a later stamp")
	repaired  = sim.NewFact[repair]("Repaired", "anti-entropy, or a primary's second attempt, brings writes that a node had missed")
	recovered = sim.NewFact[count]("Recovered", "a node restarts with writes on its disk")
)

type change struct {
	Key   string
	Value any
}

type conflict struct {
	Key        string
	Lost, Kept any
}

type repair struct {
	From   sim.NodeID
	Writes int
}

type count struct{ Writes int }
