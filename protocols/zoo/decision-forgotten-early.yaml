version: 1
title: a commit record is dropped before all have acknowledged, and a late asker is told to abort
about: n2 aborted t1.1, but n1 had committed it
protocol: twopc
nodes: 3
seed: 15
bugs: [decision-forgotten-early]
duration: 100ms
workload: {keys: 10}
steps:
  - {at: 0s, drop: {from: n1, to: n2, type: Commit}}
  - {at: 0s, client: c1, via: n1, transfer: {from: k9, to: k10, amount: 43}}
found: {property: atomicity, fingerprint: 2c510f32f991846d}
