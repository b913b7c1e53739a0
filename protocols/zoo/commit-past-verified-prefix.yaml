version: 1
title: a follower caps the commit index at its log's end, not at what this message vouched for
about: n3 applied entry 3 (term 1, c1#2), but entry 3 (term 3, no-op) had been applied before
protocol: raft
seed: 237
options: {batch: 2}
bugs: [commit-past-verified-prefix]
duration: 1.5s
steps:
  - {at: 200ms, slow: {from: nodes, to: nodes, chance: 20%, delay: 400ms}}
  - {at: 280ms, client: c1, via: n3, put: {key: x, value: 1}}
  - {at: 400ms, client: c1, via: n1, put: {key: x, value: 2}}
  - {at: 470ms, crash: leader}
found: {property: state-machine-safety, fingerprint: d96e6f979e0eac2a}
