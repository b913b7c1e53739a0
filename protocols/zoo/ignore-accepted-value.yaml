version: 1
title: the proposer keeps its own value whatever the promises report
about: 'two values were chosen: [n1 n2] accepted c1#1 propose 1 in ballot 11, and [n1 n2] accepted c2#1 propose 1002 in ballot 12'
protocol: paxos
nodes: 2
seed: 51
bugs: [ignore-accepted-value]
duration: 10ms
steps:
  - {at: 3ms, client: c1, via: n1, propose: {value: 1}}
found: {property: agreement, fingerprint: 2500b9ecf9e9bd76}
