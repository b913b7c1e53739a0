version: 1
title: a participant that voted yes rolls back when it restarts
about: n2 aborted t1.1, but n1 had committed it
protocol: twopc
nodes: 2
seed: 27
bugs: [prepared-lost-on-restart]
duration: 100ms
steps:
  - {at: 70ms, client: c1, via: n1, transfer: {from: x, to: y, amount: 33}}
  - {at: 80ms, client: c2, via: n1, transfer: {from: x, to: y, amount: 22}}
  - {when: {fact: VotedNo}, crash: it}
found: {property: atomicity, fingerprint: 36aad719c5dd58f8}
