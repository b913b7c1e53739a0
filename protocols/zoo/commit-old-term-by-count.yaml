version: 1
title: an entry of an earlier term is committed because a majority holds it (figure 8)
about: n3 committed entry 3 (term 1, c1#1) in term 4, but n1 lacks it and could still be elected, with a log that ends with entry 2 (term 3, no-op)
protocol: raft
seed: 360
options: {batch: 2}
bugs: [commit-old-term-by-count]
duration: 1.3s
workload: {timeout: 300ms}
steps:
  - {at: 500ms, partition: [[leader, n3]], for: 600ms}
  - {at: 600ms, client: c1, put: {key: x, value: 1}}
  - {when: {role: leader, since: 500ms}, crash: it, for: 300ms}
  - {at: 1.022s, isolate: n1}
found: {property: commit-safety, fingerprint: d6197ff6eceb07c7}
