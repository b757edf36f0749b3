package postfile

import (
	"bytes"
	"errors"
	"io"

	"plaza/internal/core/charset"
)

// record is the text of one post in a JSON file. Its data is valid only until
// the next record is read.
type record struct {
	line int
	data []byte
	err  error
}

// scanner cuts a JSON file into records without parsing them. Unlike a
// json.Decoder it bounds its memory, knows lines, and survives a bad record.
type scanner struct {
	reader charset.Reader
	// multiline makes brackets delimit records. Otherwise lines alone do, and a
	// line that was cut short cannot swallow the next.
	multiline bool

	line     int
	previous byte
	current  record

	inArray, inString, escaped bool
	depth                      int
}

func (s *scanner) scan(yield func(record) bool) error {
	for {
		c, err := s.reader.ReadByte()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		newline := c == '\r' || c == '\n'
		if s.ends(c, newline) {
			if !s.flush(yield) {
				return nil
			}
		} else {
			s.keep(c)
		}
		if newline && (c != '\n' || s.previous != '\r') {
			s.line++
		}
		s.previous = c
	}
	cutInRecord := s.depth > 0
	if s.flush(yield) && s.inArray && !cutInRecord {
		yield(record{line: s.line, err: errors.New("the array has no closing ], so the file may have been cut short")})
	}
	return nil
}

// ends reports whether c lies between two records.
func (s *scanner) ends(c byte, newline bool) bool {
	switch {
	case !s.multiline:
		return newline
	case s.inString && !newline:
		s.inString = s.escaped || c != '"'
		s.escaped = !s.escaped && c == '\\'
	case newline, c == ',':
		s.inString, s.escaped = false, false
		return s.depth == 0
	case c == '"':
		s.inString = true
	case s.depth == 0 && (c == '[' && !s.inArray || c == ']' && s.inArray):
		s.inArray = !s.inArray
		return true
	case c == '{', c == '[':
		s.depth++
	case c == '}', c == ']':
		s.depth = max(s.depth-1, 0)
	}
	return false
}

func (s *scanner) keep(c byte) {
	if len(s.current.data) == 0 {
		s.current.line = s.line
	}
	if len(s.current.data) < MaxEntryBytes {
		s.current.data = append(s.current.data, c)
	} else {
		s.current.err = errTooLarge
	}
}

// flush hands over the current record, unless it is blank.
func (s *scanner) flush(yield func(record) bool) bool {
	r := s.current
	s.current = record{data: r.data[:0]}
	// Joining files leaves byte order marks inside, and unwrapping an array leaves commas.
	r.data = bytes.Trim(r.data, " \t,"+charset.ByteOrderMark)
	if r.err == nil {
		r.err = withEncodingHint(s.reader.Check(r.data, r.line))
	}
	return len(r.data) == 0 && r.err == nil || yield(r)
}
