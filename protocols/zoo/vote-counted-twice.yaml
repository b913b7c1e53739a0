version: 1
title: a candidate counts grants, not voters; needs four nodes or more
about: n4 and n2 were both elected in term 1
protocol: raft
nodes: 4
seed: 811
options: {pre-vote: false}
bugs: [vote-counted-twice]
duration: 300ms
workload: {clients: 0}
steps:
  - {at: 0s, duplicate: {from: n2, to: n3, type: RequestVote}}
  - {at: 0s, duplicate: {from: n4, to: n1, type: RequestVote}}
found: {property: election-safety, fingerprint: 7badac94eb418cd8}
