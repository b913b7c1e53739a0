version: 1
title: entries are acknowledged before they are on disk
about: n2 acknowledged index 1 in term 1 before entry 1 was synced to its disk
protocol: raft
nodes: 2
bugs: [follower-acks-before-sync]
duration: 100ms
workload: {clients: 0}
found: {property: durability, fingerprint: 6b94e4b81c83861a}
