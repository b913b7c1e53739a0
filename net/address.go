package net

import (
	"fmt"
	"strconv"
	"strings"
)

// NodeID is the address of a node or a client. Nodes n1, n2, ... are 1, 2, ...; clients c1, c2, ...
// are -1, -2, ...; and zero is nobody.
type NodeID int32

// Client returns the address of the client with the given number, from 1.
func Client(number int) NodeID { return NodeID(-number) }

// IsClient reports whether id is a client's.
func (id NodeID) IsClient() bool { return id < 0 }

// Number returns the 3 of n3 or of c3.
func (id NodeID) Number() int { return int(max(id, -id)) }

func (id NodeID) String() string {
	switch {
	case id == 0:
		return "none"
	case id.IsClient():
		return "c" + strconv.Itoa(id.Number())
	}
	return "n" + strconv.Itoa(id.Number())
}

// ParseID reads an address such as n1 or c2, and reports whether text is one.
func ParseID(text string) (NodeID, bool) {
	if len(text) < 2 || text[1] < '1' || text[1] > '9' {
		return 0, false
	}
	number, err := strconv.ParseInt(text[1:], 10, 32)
	switch letter := text[0]; {
	case err == nil && (letter == 'n' || letter == 'N'):
		return NodeID(number), true
	case err == nil && (letter == 'c' || letter == 'C'):
		return NodeID(-number), true
	}
	return 0, false
}

// MarshalText writes the address as String does.
func (id NodeID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads an address such as n1 or c2.
func (id *NodeID) UnmarshalText(text []byte) error {
	parsed, ok := ParseID(strings.TrimSpace(string(text)))
	if !ok {
		return fmt.Errorf("%q is not an address; nodes are n1, n2, ... and clients are c1, c2 and so on", text)
	}
	*id = parsed
	return nil
}
