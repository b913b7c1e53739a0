package recorded

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"unicode"

	"github.com/simrun/simrun/internal/files"
)

// Limits on a history file.
const (
	mostBytes     = 1 << 30
	mostEntries   = 5_000_000
	mostEntrySize = 1 << 20
	mostDepth     = 32
)

var errTooLarge = fmt.Errorf("the history is larger than the limit of %d GB; check it in parts, by key", mostBytes>>30)

// leastEntry is the size of the shortest entry that means anything.
const leastEntry = len("{:process 1 :type :ok :f :get}")

// refuseEarly holds a large file to the limits before any of it is decoded or kept. A stream is
// refused only as it passes them.
func refuseEarly(r io.Reader) error {
	file, ok := r.(interface {
		io.ReaderAt
		Stat() (fs.FileInfo, error)
	})
	if !ok {
		return nil
	}
	switch info, err := file.Stat(); {
	case err != nil || info.Size() <= int64(leastEntry*mostEntries):
		return err
	case info.Size() > mostBytes:
		return errTooLarge
	}
	var braces braceCounter // each entry has one, and they are far quicker to count
	if _, err := io.Copy(&braces, io.NewSectionReader(file, 0, mostBytes)); err != nil || braces <= mostEntries {
		return err
	}
	for split := newSplitter(io.NewSectionReader(file, 0, mostBytes)); ; {
		if _, _, err := split.next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

type braceCounter int

func (c *braceCounter) Write(data []byte) (int, error) {
	*c += braceCounter(bytes.Count(data, []byte("{")))
	return len(data), nil
}

// splitter finds the top-level maps of JSON Lines, a JSON array or EDN, and the line of each. The
// decoders would take a whole array at once, and could not say on which line an entry stands.
type splitter struct {
	in      *bufio.Reader
	line    int
	last    byte
	bytes   int
	entries int
	closer  byte // of the list around the entries, while that is open
	opened  int  // its line
	closed  bool
	entry   []byte
}

func newSplitter(r io.Reader) *splitter {
	return &splitter{in: bufio.NewReaderSize(files.Text(r), 1<<16), line: 1}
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
	if s.bytes++; s.bytes > mostBytes {
		return 0, errTooLarge
	}
	if c == '\r' || c == '\n' && s.last != '\r' {
		s.line++
	}
	s.last = c
	return c, err
}

// skipTo reads up to a byte, and leaves that unread.
func (s *splitter) skipTo(stop func(byte) bool) {
	for next, err := s.in.Peek(1); err == nil && !stop(next[0]); next, err = s.in.Peek(1) {
		if _, err := s.read(); err != nil {
			return
		}
	}
}

func (s *splitter) nextIs(c byte) bool {
	next, err := s.in.Peek(1)
	return err == nil && next[0] == c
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
		case c == ';' || c == '/' && s.nextIs('/'):
			s.skipTo(endsLine)
		case s.closed:
			return nil, 0, errorAt(s.line, "there is more after the end of the list; a file holds one history")
		case c == '{':
			if s.entries++; s.entries > mostEntries {
				return nil, 0, fmt.Errorf("there are more entries than the limit of %d; check it in parts, by key", mostEntries)
			}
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
		case len(s.entry) == mostEntrySize || depth > mostDepth:
			return errorAt(line, "the entry that opens here is not closed within the limits of %d MB and %d levels", mostEntrySize>>20, mostDepth)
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
