package recorded

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode"
)

// Limits on a history file.
const (
	MaxEntrySize = 1 << 20
	MaxOps       = 5_000_000
	MaxDepth     = 32
)

// splitter finds the top-level maps of JSON Lines, a JSON array or EDN, and the line of each. The
// decoders would take a whole array at once, and could not say on which line an entry stands.
type splitter struct {
	in     *bufio.Reader
	line   int
	closer byte // of the list around the entries, while that is open
	opened int  // its line
	closed bool
	entry  []byte
}

// lineError is a mistake on a line of a history.
type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return e.err.Error() }

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Errorf(format, args...)}
}

func (s *splitter) read() (byte, error) {
	c, err := s.in.ReadByte()
	if c == '\n' {
		s.line++
	}
	return c, err
}

// skipTo reads up to a byte, and leaves that unread.
func (s *splitter) skipTo(stop func(byte) bool) {
	for next, err := s.in.Peek(1); err == nil && !stop(next[0]); next, err = s.in.Peek(1) {
		_, _ = s.read()
	}
}

func endsLine(c byte) bool { return c == '\n' || c == '\r' }

// next returns the next entry, which is valid until the call after, or io.EOF.
func (s *splitter) next() (entry []byte, line int, err error) {
	for {
		c, err := s.read()
		switch {
		case errors.Is(err, io.EOF) && s.closer != 0:
			return nil, 0, errorAt(s.opened, "the list that opens here never closes; the file may have been cut short")
		case err != nil:
			return nil, 0, err
		case c == ',' || unicode.IsSpace(rune(c)):
		case c == ';':
			s.skipTo(endsLine)
		case s.closed:
			return nil, 0, errorAt(s.line, "there is more after the end of the list; a file holds one history")
		case c == '{':
			line = s.line
			err = s.readMap(line)
			return s.entry, line, err
		case c == '#':
			if err := s.skipTagOrComment(); err != nil {
				return nil, 0, err
			}
		case (c == '[' || c == '(') && s.opened == 0:
			s.closer, s.opened = map[byte]byte{'[': ']', '(': ')'}[c], s.line
		case c == s.closer && c != 0:
			s.closer, s.closed = 0, true
		default:
			return nil, 0, errorAt(s.line, "expected an entry such as {\"type\": \"invoke\", ...} or {:type :invoke ...}, not %q", c)
		}
	}
}

var recordTag = regexp.MustCompile(`^[\w.]+/?[\w.]* ?\{`)

// skipTagOrComment passes over the name before a Clojure record, or over a line of comment.
func (s *splitter) skipTagOrComment() error {
	ahead, _ := s.in.Peek(128)
	switch {
	case recordTag.Match(ahead):
		s.skipTo(func(c byte) bool { return c == '{' })
	case bytes.HasPrefix(ahead, []byte("_")):
		return errorAt(s.line, "#_ discards an entry, which is not supported; delete the entry")
	default:
		s.skipTo(endsLine)
	}
	return nil
}

func (s *splitter) readMap(line int) error {
	s.entry = append(s.entry[:0], '{')
	for depth, quoted, escaped := 1, false, false; depth > 0; {
		c, err := s.read()
		switch {
		case errors.Is(err, io.EOF):
			return errorAt(line, "the entry that opens here never closes; the file may have been cut short")
		case err != nil:
			return err
		case len(s.entry) == MaxEntrySize || depth > MaxDepth:
			return errorAt(line, "the entry that opens here is not closed within the limits of %d MB and %d levels", MaxEntrySize>>20, MaxDepth)
		case escaped:
			escaped = false
		case c == '\\':
			escaped = true
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ';':
			s.skipTo(endsLine)
			continue
		case c == '{' || c == '[' || c == '(':
			depth++
		case c == '}' || c == ']' || c == ')':
			depth--
		}
		s.entry = append(s.entry, c)
	}
	return nil
}
