version: 1
title: 'accepting does not raise the promise; shows only with accept-to: all'
about: n1 accepted ballot 11 after it had accepted ballot 12
protocol: paxos
seed: 840
bugs: [accept-leaves-promise]
duration: 100ms
steps:
  - {at: 0s, drop: {from: n2, to: n1, type: Prepare}}
  - {at: 0s, client: c1, via: n1, propose: {value: 1}}
  - {at: 0s, client: c2, via: n2, propose: {value: 2}}
found: {property: promise-keeping, fingerprint: ce8b8882732bdd57}
