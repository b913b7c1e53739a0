version: 1
title: a new leader changes membership before committing in its term; needs an even number of voters
about: n3 took up voters [n2 n3 n4] from index 3 while voters [n1 n2 n3] from index 2 could still be committed, and each has a majority without the other
protocol: raft
nodes: 4
seed: 55
options: {membership: true, pre-vote: false}
bugs: [config-change-before-own-commit]
duration: 800ms
disk: {sync: 500us..4ms}
workload: {clients: 0}
steps:
  - {when: {role: leader}, pause: it, for: 300ms}
  - {at: 500ms, act: {node: n2, action: remove, arg: leader}}
  - {at: 500ms, act: {node: n2, action: remove, arg: n4}}
found: {property: quorum-overlap, fingerprint: 86531d68c1fb7ea8}
