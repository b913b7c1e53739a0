version: 1
title: a restarted proposer uses an old ballot with a new value
about: n1 began ballot 11, which n1 had used before
protocol: paxos
nodes: 1
seed: 18
bugs: [ballot-reused-after-restart]
duration: 200ms
steps:
  - {at: 100ms, client: c1, via: n1, propose: {value: 1}}
  - {when: {fact: any}, crash: it}
found: {property: unique-ballots, fingerprint: 1f125ecfd6847960}
