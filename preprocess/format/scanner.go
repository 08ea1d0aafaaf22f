package format

import (
	"bytes"
	"fmt"
)

// scanner walks through text whose lines end in LF, CRLF or CR. It allocates nothing.
type scanner struct {
	data []byte
	pos  int
}

func isSpace(c byte) bool   { return c <= ' ' }
func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func (s *scanner) rest() []byte { return s.data[s.pos:] }

// atLineEnd skips blanks, and reports whether the line has nothing more.
func (s *scanner) atLineEnd() bool {
	data, i := s.data, s.pos
	for i < len(data) && isSpace(data[i]) && !isLineEnd(data[i]) {
		i++
	}
	s.pos = i
	return i == len(data) || isSpace(data[i])
}

// skipSpace skips blanks and line ends, and reports whether anything is left.
func (s *scanner) skipSpace() bool {
	data, i := s.data, s.pos
	for i < len(data) && isSpace(data[i]) {
		i++
	}
	s.pos = i
	return i < len(data)
}

// skipComments is skipSpace that also skips from # to the end of a line.
func (s *scanner) skipComments() bool {
	for s.skipSpace() {
		if s.data[s.pos] != '#' {
			return true
		}
		s.restOfLine()
	}
	return false
}

// restOfLine returns what is left of the line, and stops before its end mark.
func (s *scanner) restOfLine() []byte {
	data, from := s.data, s.pos
	i := from
	for i < len(data) && (data[i] > '\r' || !isLineEnd(data[i])) {
		i++
	}
	s.pos = i
	return data[from:i]
}

// word returns the next word of the line, which is empty at its end.
func (s *scanner) word() []byte {
	s.atLineEnd()
	data, from := s.data, s.pos
	i := from
	for i < len(data) && !isSpace(data[i]) {
		i++
	}
	s.pos = i
	return data[from:i]
}

// number reads the next word of the line as a number.
func (s *scanner) number() (float64, error) {
	if s.atLineEnd() {
		return 0, s.missing()
	}
	rest := s.rest()
	if value, n := leadingNumber(rest); n == len(rest) || n > 0 && isSpace(rest[n]) {
		s.pos += n
		return value, nil
	}
	word := s.word()
	value, ok := parseNumber(word)
	if !ok {
		return 0, s.broken("%s is not a number", quote(word))
	}
	return value, nil
}

// point reads the next three numbers of the line.
func (s *scanner) point() (p [3]float64, err error) {
	for axis := 0; axis < 3 && err == nil; axis++ {
		p[axis], err = s.number()
	}
	return p, err
}

// count reads the next word of the line as a count.
func (s *scanner) count() (int, error) {
	word := s.word()
	if len(word) == 0 {
		return 0, s.missing()
	}
	n, ok := parseCount(word)
	if !ok {
		return 0, s.broken("%s is not a count", quote(word))
	}
	return n, nil
}

// missing reports a line that ends too soon.
func (s *scanner) missing() error {
	if s.pos == len(s.data) {
		return truncated("it ends in the middle of line %d", lineCount(s.data))
	}
	return s.broken("a value is missing")
}

func (s *scanner) broken(format string, args ...any) error {
	return broken("line %d: %s", lineCount(s.data[:s.pos]), fmt.Sprintf(format, args...))
}

// lineCount counts the line ends in text, plus one.
func lineCount(text []byte) int {
	n := 1 + bytes.Count(text, []byte("\n"))
	if returns := bytes.Count(text, []byte("\r")); returns > 0 {
		n += returns - bytes.Count(text, []byte("\r\n"))
	}
	return n
}

// payload returns the binary data after the header line at which the scanner stands.
// That data may itself begin with the byte of a line end.
func (s *scanner) payload() []byte {
	s.restOfLine()
	first := scanner{data: s.data}
	first.restOfLine()
	onlyCR := bytes.HasPrefix(first.rest(), []byte("\r")) && !bytes.HasPrefix(first.rest(), []byte("\r\n"))
	if !onlyCR && bytes.HasPrefix(s.rest(), []byte("\r\n")) {
		return s.rest()[2:]
	}
	return s.data[min(s.pos+1, len(s.data)):]
}
