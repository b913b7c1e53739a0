version: 1
title: a vote is granted before it is on disk
about: n2 voted for n1 in term 1 before that vote was synced to its disk
protocol: raft
nodes: 2
bugs: [vote-not-durable]
duration: 100ms
workload: {clients: 0}
found: {property: durability, fingerprint: 92a7faf251f4cb43}
