version: 1
title: the coordinator announces a decision that is only in memory
about: n2 aborted t1.4, but n1 had committed it
protocol: twopc
nodes: 2
seed: 789
bugs: [decision-not-durable]
duration: 300ms
steps:
  - {at: 160ms, client: c1, via: n1, transfer: {from: y, to: x, amount: 34}}
  - {at: 200ms, client: c2, via: n1, transfer: {from: y, to: x, amount: 26}}
  - {at: 200ms, client: c2, via: n1, transfer: {from: x, to: y, amount: 36}}
  - {at: 230ms, client: c1, via: n1, transfer: {from: y, to: x, amount: 20}}
  - {when: {fact: any, since: 170ms, nth: 12}, crash: it}
found: {property: atomicity, fingerprint: 030dea71478e75cd}
