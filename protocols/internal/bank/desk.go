package bank

import (
	"github.com/simrun/simrun/history"
	"github.com/simrun/simrun/protocols/twopc/spec"
	"github.com/simrun/simrun/sim"
	"github.com/simrun/simrun/workload/txn"
)

// Desk is the coordinator's side toward clients. It sees to it that a request commits at most once.
//
// A request is tried again only if a crash left no record of the earlier try, which therefore can
// never commit. The new try has a new id, so that it cannot collect the votes of the old one.
type Desk struct {
	env      *sim.Env
	layout   layout
	auditors []sim.NodeID
	audit    []Part
	latest   spec.TxID
	sessions map[sim.NodeID]session
}

// session is a client's latest request. Its outcome is unknown while it is under way.
type session struct {
	seq    int
	result history.Result
}

// boot is the record that keeps transaction ids from being used again after a crash.
type boot struct{ Number int32 }

// OpenDesk logs a new boot. The coordinator must then call Remember for each request in its log.
func OpenDesk(env *sim.Env) *Desk {
	d := &Desk{env: env, layout: layoutOf(env.Config), sessions: map[sim.NodeID]session{}}
	d.auditors, d.audit = d.layout.splitAudit()
	for _, record := range env.Disk().Records() {
		if b, ok := record.(boot); ok {
			d.latest.Boot = b.Number
		}
	}
	d.latest.Boot++
	env.SetRole(CoordinatorRole, int(d.latest.Boot))
	env.Disk().Append(boot{d.latest.Boot})
	env.Disk().Flush()
	return d
}

// Begin returns the transaction for a new request. It deals with any other itself, and returns nil.
func (d *Desk) Begin(request *sim.Request) *Transaction {
	if get, ok := request.Op.(txn.Get); ok {
		d.env.Refuse(request, d.layout.owner(get.Key))
		return nil
	}
	if s := d.sessions[request.ID.Client]; request.ID.Seq <= s.seq {
		if request.ID.Seq == s.seq && s.result.Outcome != history.Unknown {
			d.env.Reply(request, s.result)
		}
		return nil
	}
	d.Remember(request, history.Result{})
	d.latest.Seq++
	t := d.split(d.latest, request)
	spec.Began.Report(d.env, spec.Beginning{Tx: t.ID, Request: request.ID, Participants: t.Participants})
	return t
}

// Remember notes a request's result for its retries or, with the zero result, that it is under way.
func (d *Desk) Remember(request *sim.Request, result history.Result) {
	if id := request.ID; id.Seq >= d.sessions[id.Client].seq {
		d.sessions[id.Client] = session{id.Seq, result}
	}
}

// Answer tells the client. The result must be on disk, even an abort: a retry must never commit a
// request that was reported as failed.
func (d *Desk) Answer(request *sim.Request, result history.Result) {
	d.Remember(request, result)
	if statement, ok := result.Value.(txn.Statement); ok {
		spec.Audited.Report(d.env, statement)
	}
	d.env.Reply(request, result)
}
