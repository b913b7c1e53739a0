version: 1
title: a follower drops what follows the previous index although nothing conflicts
about: n1 dropped its entries from 2 on in term 1, in which it had acknowledged index 2
protocol: raft
nodes: 2
seed: 102
bugs: [truncate-on-every-append]
duration: 100ms
steps:
  - {at: 10ms, client: c2, put: {key: x, value: 1}}
found: {property: durability, fingerprint: d81e693dd08975de}
