package main

import (
	"time"

	"github.com/simrun/simrun/sim"
)

const (
	askEvery = lease / 4
	workTime = lease / 10
)

// worker sells one ticket at a time.
type worker struct {
	env       *sim.Env
	ask, work *sim.Timer
	request   *sim.Request
	since     time.Duration // when it took the request on
	grant     Grant
}

func bootWorker(env *sim.Env) *worker {
	w := &worker{env: env}
	w.ask, w.work = env.Timer("ask", w.askForLock), env.Timer("work", w.finish)
	return w
}

func (w *worker) Receive(_ sim.NodeID, msg sim.Message) {
	switch m := msg.(type) {
	case *sim.Request:
		if w.request != nil {
			w.env.Refuse(m, 0)
			return
		}
		w.request, w.since = m, w.env.Now()
		w.askForLock()
	case Grant:
		if w.ask.Running() && m.AskedAt >= w.since && w.hasTime(m) {
			w.grant = m
			w.ask.Stop()
			w.work.Reset(workTime)
		}
	}
}

func (w *worker) askForLock() {
	w.env.Send(serverID, Acquire{w.env.Now()})
	w.ask.Reset(askEvery)
}

// hasTime is as careful as a worker can be: it counts the lease from before it asked, and wants
// half of it left. A pause that comes after this look makes it worthless all the same.
func (w *worker) hasTime(grant Grant) bool { return w.env.Now()-grant.AskedAt < lease/2 }

func (w *worker) finish() {
	w.env.Send(serverID, Write{w.grant.Token, w.grant.Counter + 1, w.request})
	w.request = nil
}
