version: 1
title: rewriting the log after a snapshot loses term and vote
about: n1 restarted without its vote for n1 in term 1
protocol: raft
nodes: 1
seed: 12
options: {snapshot-every: 2}
bugs: [compaction-drops-vote]
duration: 300ms
steps:
  - {at: 200ms, client: c1, via: n1, put: {key: x, value: 1}}
  - {at: 300ms, crash: nodes}
found: {property: durability, fingerprint: 60c81740cdec527b}
