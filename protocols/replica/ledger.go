package replica

import (
	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// ledger is what a primary and a backup both keep: a log of writes on disk, and a store that has
// applied a prefix of it.
type ledger struct {
	env     *sim.Env
	log     []*sim.Request
	applied int
	store   kv.Store
}

func loadLedger(env *sim.Env) ledger {
	l := ledger{env: env}
	for _, record := range env.Disk().Records() {
		l.log = append(l.log, record.(*sim.Request))
	}
	return l
}

// append holds back whatever the node sends next until the entries are on its disk.
func (l *ledger) append(entries ...*sim.Request) {
	l.log = append(l.log, entries...)
	for _, entry := range entries {
		l.env.Disk().Append(entry)
	}
	l.env.Disk().Flush()
}

func (l *ledger) applyUpTo(length int) {
	for ; l.applied < length; l.applied++ {
		entry := l.log[l.applied]
		if _, repeated := l.store.Remembered(entry.ID); !repeated && l.store.Apply(entry).Outcome == history.Succeeded {
			applied.Report(l.env, changeOf(entry))
		}
	}
}

func changeOf(request *sim.Request) change {
	if cas, ok := request.Op.(kv.CAS); ok {
		return change{cas.Key, cas.To}
	}
	return change(request.Op.(kv.Put))
}

func (l *ledger) inspect() sim.State {
	slots := diskLog(l.env)
	for i := range slots {
		if slot := &slots[i]; slot.Index > l.applied {
			slot.Stage = min(slot.Stage, sim.Stored)
		}
	}
	return sim.State{Fields: []sim.Field{{Name: "store", Value: l.store.String()}}, Log: slots}
}
