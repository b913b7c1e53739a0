version: 1
title: recovery does not number its attempts, so a majority split between pre-commit and pre-abort never finishes
about: c2's transfer 0 from z to y had not succeeded 10s after the faults had ended
protocol: threepc
seed: 222
options: {timeout: 100ms}
bugs: [unnumbered-attempts]
duration: 200ms
disk: {sync: 666us..6.666ms}
steps:
  - {at: 153ms, client: c1, via: n1, audit: {}}
  - {at: 170ms, isolate: n1}
found: {property: liveness, fingerprint: c6e1f1102dee7280}
