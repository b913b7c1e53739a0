version: 1
title: replies to an earlier heartbeat round confirm a later read
about: n2 took c1#1 as confirmed, but no majority has affirmed a leader since that read arrived
protocol: raft
nodes: 2
seed: 113
bugs: [read-ack-reused]
duration: 200ms
workload: {clients: 0}
found: {property: read-index, fingerprint: 3f5e0116e15adab9}
