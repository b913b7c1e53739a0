version: 1
title: a node that leads again keeps its old view of the followers
about: n4, leading term 8, counts on n5 to share its log up to index 2, but it does not
protocol: raft
nodes: 5
seed: 236
options: {heartbeat: 30ms, pre-vote: false}
bugs: [match-survives-reelection]
duration: 1.9s
steps:
  - {at: 480ms, partition: [[leader, n5]], for: 600ms}
  - {at: 700ms, client: c1, via: n5, put: {key: x, value: 1}}
  - {at: 1s, isolate: n5}
found: {property: commit-safety, fingerprint: eb24b43c2db68e9a}
