version: 1
title: told that a slot is chosen, a replica takes the value it holds without checking its ballot
about: n2 learned c2#1 get x for slot 1, but [n1 n3] accepted c1#1 get x in ballot 23
protocol: multipaxos
seed: 232
bugs: [learn-by-slot-number]
duration: 600ms
steps:
  - {at: 400ms, isolate: leader}
  - {at: 560ms, client: c1, via: n1, get: {key: x}}
found: {property: agreement, fingerprint: 65ba3196fdad2506}
