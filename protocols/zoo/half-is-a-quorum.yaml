version: 1
title: exactly half of the acceptors is taken for enough
about: n2 learned c1#1 propose 1001 at 10ms, when only 1 of 2 acceptors had accepted it
protocol: paxos
nodes: 2
seed: 53
bugs: [half-is-a-quorum]
duration: 0s
workload: {clients: 0}
found: {property: agreement, fingerprint: 21bcdeca69d3874e}
