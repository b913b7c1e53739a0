version: 1
title: a lease is timed on the clock that can jump
about: n1 served c1#1 on a lease with 273ms left, but followers promise only 150ms
protocol: raft
nodes: 1
seed: 18
options: {reads: lease}
bugs: [lease-on-wall-clock]
duration: 400ms
steps:
  - {at: 350ms, clock: {node: leader, jump: -150ms}}
  - {at: 350ms, client: c1, via: n1, get: {key: x}}
found: {property: lease, fingerprint: c43be5896b56828a}
