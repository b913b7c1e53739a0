version: 1
title: a membership change starts while another is uncommitted
about: n1 took up voters [n3] from index 4 after the committed voters [n1 n2 n3] from index 0, and each has a majority without the other
protocol: raft
seed: 893
options: {membership: true}
bugs: [overlapping-config-changes]
duration: 500ms
workload: {clients: 0}
steps:
  - {at: 200ms, isolate: leader}
  - {at: 400ms, act: {node: n1, action: remove, arg: leader}}
  - {when: previous, act: {node: n1, action: remove, arg: old-leader}}
found: {property: quorum-overlap, fingerprint: 4d5d1206fdfe73d6}
