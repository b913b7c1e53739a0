version: 1
title: a client is answered when its index is applied, whichever command is there now
about: no order of the operations explains c1's put x=3 (ok 1) at 919ms
protocol: raft
seed: 473
options: {reads: log}
bugs: [reply-matched-by-index]
duration: 600ms
steps:
  - {at: 200ms, client: c1, via: n3, put: {key: x, value: 1}}
  - {at: 400ms, partition: [[old-leader, n1], [old-leader, n2, n3]]}
  - {at: 400ms, client: c2, via: n1, put: {key: x, value: 2}}
  - {at: 400ms, client: c1, via: n1, put: {key: x, value: 3}}
found: {property: linearizability, fingerprint: 09401414fffc0b8a}
