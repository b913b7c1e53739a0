version: 1
title: Under AsyncStorageWrites a node can lead the same term twice
about: >-
  The library sends a candidate's vote requests before its new term is on its disk, and lets it win
  on the votes of others alone. If it crashes with that term still unsynced, it can win the same
  term again, and give the same index and term to a second entry.
protocol: etcd-raft
nodes: 3
seed: 3 # one in which the crash loses all that is unsynced
options: {storage: async}
duration: 1s
network: {delay: 2ms}
disk: {sync: 1ms}
workload: {clients: 0, retries: 0}
steps:
  - {at: 0s, stall: n1, for: 41ms, note: The disk of n1 is slow.}
  - {at: 0s, drop: {from: n1, to: n3, type: MsgApp}, for: 40ms}
  - {at: 0s, drop: {from: n1, to: n3, type: MsgHeartbeat}, for: 40ms}
  - {at: 0s, fire: {node: n1, timer: election}, note: n1 wins term 1 with the votes of n2 and n3.}
  - {at: 20ms, client: c1, via: n1, put: {key: x, value: 1}, note: Only n2 stores this write as entry 2 of term 1.}
  - {at: 40ms, restart: n1, note: n1 comes back with an empty disk.}
  - {at: 40ms, drop: {from: n2, to: n1}, for: 50ms, note: "n2, which knows better, is not heard for a moment."}
  - {at: 50ms, fire: {node: n1, timer: election}, note: "It stands in term 1 again, and n3 repeats its vote."}
  - {at: 70ms, client: c2, via: n1, put: {key: x, value: 2}, note: This write becomes entry 2 of term 1 too.}
expect: {violation: log-matching}
