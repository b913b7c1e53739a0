version: 1
title: becoming a follower forgets the vote although the term is the same
about: n1 wrote over its vote for n1 in term 1, with no later term
protocol: raft
seed: 10
bugs: [same-term-clears-vote]
duration: 100ms
workload: {clients: 0}
found: {property: durability, fingerprint: fba768d5d6b0c0f4}
