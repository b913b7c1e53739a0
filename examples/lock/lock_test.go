package main

import (
	"testing"

	"github.com/simrun/simrun/simtest"
)

func TestFencingTokensSurviveEveryFault(t *testing.T) { simtest.Sweep(t, Protocol) }

const pausedWorker = `
steps:
  - {at: 0s, client: c1, via: n2, take: {}, returns: 1}
  - {when: {deliver: Grant, to: n2}, pause: it, for: 500ms, note: n2 has checked its lease and believes in it.}
  - {at: 200ms, client: c2, via: n3, take: {}, returns: 1}
`

func TestWithoutThemAPauseSellsATicketTwice(t *testing.T) {
	simtest.Sweep(t, Protocol, simtest.Seeds(100), simtest.Scenario(pausedWorker+`
options: {fencing: false}
expect: {violation: linearizability}`))
}

func TestWithThemTheLateWriteIsRefused(t *testing.T) {
	simtest.Run(t, Protocol, `
		steps:
		  - {at: 0s, client: c1, via: n2, take: {}, expect: unknown}
		  - {when: {deliver: Grant, to: n2}, pause: it, for: 500ms}
		  - {at: 200ms, client: c2, via: n3, take: {}, returns: 1}
		expect: {facts: {Fenced: 1}}
	`)
}
