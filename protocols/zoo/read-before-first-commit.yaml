version: 1
title: a new leader serves reads at a commit index behind its predecessor's
about: n1 took 0 as the read index of c1#1, but index 1 had been applied before that read arrived
protocol: raft
nodes: 1
seed: 908
bugs: [read-before-first-commit]
duration: 400ms
disk: {sync: 500us..4ms}
workload: {clients: 0}
steps:
  - {at: 300ms, crash: n1}
found: {property: read-index, fingerprint: 034ee62404923991}
