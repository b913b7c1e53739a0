version: 1
title: Removing one of two voters can stall the cluster for good
about: >-
  A change takes effect when it is applied. The leader applies its own removal and leaves. The other
  voter never hears that the change is committed, and so waits for ever for the leader's vote.
protocol: etcd-raft
nodes: 2
options: {membership: true}
duration: 1s
settle: 2s
workload: {clients: 0}
steps:
  - {at: 0s, fire: {node: n1, timer: election}}
  - {at: 200ms, act: {node: n1, action: remove, arg: n1}}
  - {when: {fact: Committed, node: n1, where: {index: 2}}, isolate: n1, for: 100ms, note: The news of the commit is lost.}
expect: {violation: liveness}
