version: 1
title: I saved it, and it is gone
about: >-
  A user saves a change through one node, and the next page comes from another that has not heard of it.
  Eventual consistency allows that. Read-your-writes is the guarantee that forbids it: a client never
  reads a key as older than what it wrote.
try: Run read-your-writes-fixed. Or send the read to n1, as a sticky session would.
protocol: replica
nodes: 2
options: {mode: gossip, interval: 500ms}
check: read-your-writes
duration: 1s
workload: {clients: 0}
steps:
  - {at: 100ms, client: c1, via: n1, put: {key: photo, value: old}, expect: ok, note: Both nodes get c1's old photo.}
  - {at: 200ms, hold: {from: n1, to: n2}, for: 250ms, note: News from n1 is slow to reach n2.}
  - {at: 250ms, client: c1, via: n1, put: {key: photo, value: new}, expect: ok, note: c1 saves a new photo through n1.}
  - {when: previous, client: c1, via: n2, get: {key: photo}, returns: old, note: 'It reloads the page, lands on n2, and sees the old one.'}
expect: {violation: read-your-writes}
