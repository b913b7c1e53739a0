version: 1
title: Compare-and-set sells the last ticket once
about: >-
  Even a correct read can be out of date by the time a shop acts on it. So each shop now says "write
  my buyer's name only if the ticket is still free". The test and the write are one entry of the log,
  and the log puts one shop first.
try: Replace each cas with a put, and expect ok from both. The history is still linearizable; is the shop correct?
protocol: raft
nodes: 3
duration: 1s
workload: {clients: 0}
steps:
  - {at: 0s, fire: {node: n1, timer: election}, note: n1 becomes the leader.}
  - {at: 500ms, client: c1, via: n1, put: {key: ticket, value: free}, expect: ok, note: One ticket is left.}
  - {when: previous, client: c1, via: n2, get: {key: ticket}, returns: free, note: Alice's shop sees that the ticket is free.}
  - {when: previous, client: c2, via: n3, get: {key: ticket}, returns: free, note: So does Bob's. Both are right.}
  - when: previous
    client: c1
    via: n2
    cas: {key: ticket, from: free, to: alice}
    expect: ok
    note: Alice's order reaches the log first, and finds the ticket free.
  - when: previous
    client: c2
    via: n3
    cas: {key: ticket, from: free, to: bob}
    expect: fail
    returns: alice
    note: Bob's order finds that it is Alice's. It fails, and changes nothing.
  - {when: previous, client: c1, via: n2, get: {key: ticket}, returns: alice, note: The ticket was sold once.}
expect: {violation: none, stats: {ops_failed: 1}}
