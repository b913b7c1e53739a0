version: 1
title: an abort that overtakes its prepare leaves no record, and the late prepare is treated as new
about: n1 committed t1.2, but n2 had aborted it
protocol: twopc
nodes: 3
seed: 189
options: {cooperative: true}
bugs: [prepare-after-abort]
duration: 400ms
steps:
  - {at: 0s, client: c1, via: n1, transfer: {from: x, to: y, amount: 12}}
  - {when: {fact: Committed}, slow: {from: nodes, to: nodes, chance: 20%, delay: 37.5ms..225ms}}
  - {at: 300ms, client: c1, via: n1, transfer: {from: x, to: y, amount: 31}}
found: {property: atomicity, fingerprint: 9776d6512aeb74a3}
