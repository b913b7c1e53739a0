version: 1
title: one field holds the promised and the accepted ballot, so a prepare makes an old value look new
about: 'two values were chosen: [n4 n5] accepted c4#1 propose 2 in ballot 12, and [n3 n5] accepted c3#1 propose 1 in ballot 22'
protocol: paxos
nodes: {acceptor: 3, proposer: 2}
seed: 438
options: {accept-to: quorum, reject: silent, timeout: 60ms}
bugs: [one-ballot-field]
duration: 20ms
steps:
  - {at: 0s, drop: {from: n5, to: n2, type: Accepted}}
  - {at: 1.3ms, client: c3, via: n1, propose: {value: 1}}
  - {at: 2.6ms, client: c4, via: n2, propose: {value: 2}}
found: {property: agreement, fingerprint: 1b1320954e64c7b6}
