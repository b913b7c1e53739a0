package main

import (
	"time"

	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/kv"
)

// Protocol is a store on two nodes. The primary answers a write once both have it on disk.
var Protocol = &sim.Protocol{
	Name:     "backup",
	Boot:     boot,
	Workload: kv.Workload,
	Groups: []sim.Group{
		{Name: "primary", Default: 1, Least: 1, Most: 1, Serves: true},
		{Name: "backup", Default: 1, Least: 1, Most: 1},
	},
}

const (
	primaryID, backupID = sim.NodeID(1), sim.NodeID(2)
	resendAfter         = 50 * time.Millisecond
)

// Copy carries the primary's log from position From on.
type Copy struct {
	From   int
	Writes []*sim.Request
}

// Copied says how much of the log is on the backup's disk.
type Copied struct{ Length int }

// boot runs at the first start and after every crash. Only the disk is left from before.
func boot(env *sim.Env) sim.Node {
	records := env.Disk().Records()
	if env.ID() == backupID {
		return &backup{env, len(records)}
	}
	p := &primary{env: env, synced: len(records), answered: len(records)}
	p.resend = env.Timer("resend", p.copyToBackup)
	for _, record := range records {
		p.log = append(p.log, record.(*sim.Request))
		p.store.Apply(record.(*sim.Request))
	}
	return p
}

type primary struct {
	env    *sim.Env
	store  kv.Store // applies a request once, however often it comes
	resend *sim.Timer
	log    []*sim.Request

	synced, copied, answered int // lengths of the log
}

func (p *primary) Receive(_ sim.NodeID, msg sim.Message) {
	switch m := msg.(type) {
	case *sim.Request:
		if kv.IsRead(m.Op) {
			p.env.Reply(m, p.store.Execute(m.Op))
			return
		}
		p.store.Apply(m)
		p.log = append(p.log, m)
		length := len(p.log)
		p.env.Disk().Append(m)
		p.env.Disk().Sync(func() {
			p.synced = length
			p.copyToBackup()
		})
	case Copied:
		p.copied = max(p.copied, m.Length)
		for ; p.answered < p.copied; p.answered++ {
			write := p.log[p.answered]
			p.env.Reply(write, p.store.Apply(write))
		}
	}
}

func (p *primary) copyToBackup() {
	if p.copied < p.synced {
		p.env.Send(backupID, Copy{p.copied, p.log[p.copied:p.synced]})
		p.resend.Reset(resendAfter)
	}
}

type backup struct {
	env    *sim.Env
	length int
}

func (b *backup) Receive(_ sim.NodeID, msg sim.Message) {
	if m, ok := msg.(Copy); ok {
		for ; b.length < m.From+len(m.Writes); b.length++ {
			b.env.Disk().Append(m.Writes[b.length-m.From])
		}
		b.env.Disk().Flush() // the reply waits for the disk
		b.env.Send(primaryID, Copied{b.length})
	}
}
