version: 1
title: a participant that voted yes aborts on its own timeout
about: n2 aborted t1.1, but n1 had committed it
protocol: twopc
nodes: 2
seed: 15
bugs: [participant-gives-up]
duration: 100ms
steps:
  - {at: 0s, drop: {from: n1, to: n2, type: Commit}}
  - {at: 0s, client: c1, via: n1, transfer: {from: y, to: x, amount: 43}}
found: {property: atomicity, fingerprint: 0d9eda51fa6c6570}
