version: 1
title: finished requests are not remembered
about: no order of the operations explains c1's cas x null->1 (fail, saw 1002) at 451ms, given c2's get x (ok 1) at 206ms
protocol: raft
nodes: 1
seed: 939
bugs: [retry-applied-twice]
duration: 200ms
steps:
  - {at: 0s, drop: {from: n1, to: c1, type: Reply}}
  - {at: 100ms, client: c1, cas: {key: x, to: 1}}
found: {property: linearizability, fingerprint: 90e06e0bb9693fed}
