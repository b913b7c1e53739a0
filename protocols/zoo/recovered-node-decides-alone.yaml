version: 1
title: a node that restarts in pre-commit commits without asking
about: n1 committed t1.1, but n3 had aborted it
protocol: threepc
nodes: 3
seed: 523
bugs: [recovered-node-decides-alone]
duration: 500ms
steps:
  - {at: 0s, slow: {from: n3, to: n1, type: Vote, delay: 100ms}}
  - {at: 0s, client: c1, transfer: {from: k6, to: k5, amount: 38}}
  - {at: 0s, client: c2, via: n1, transfer: {from: y, to: k5, amount: 26}}
  - {when: {fact: VotedNo}, crash: it, for: 300ms}
  - {at: 100ms, crash: n3, for: 300ms}
  - {at: 200ms, crash: coordinator}
found: {property: atomicity, fingerprint: c9fc11c9a75794e3}
