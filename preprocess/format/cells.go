package format

import (
	"bytes"
	"math"
	"regexp"
	"slices"
)

// blanks is the separator that stands for any run of spaces and tabs.
const blanks = ' '

// mostCells bounds the cells that are kept of one row.
const mostCells = 4096

// cells splits the rest of the row, which an unquoted # ends, and appends the trimmed cells to row.
func (s *scanner) cells(separator byte, row [][]byte) [][]byte {
	for len(row) < mostCells {
		s.skipPadding(separator)
		ended := s.pos == len(s.data) || isLineEnd(s.data[s.pos])
		if ended && separator == blanks || s.atComment() {
			break
		}
		cell, ok := s.quotedCell(separator)
		if !ok {
			cell = s.plainCell(separator)
		}
		row = append(row, cell)
		if separator != blanks {
			if s.pos == len(s.data) || s.data[s.pos] != separator {
				break
			}
			s.pos++
		}
	}
	s.restOfLine()
	return row
}

func (s *scanner) skipPadding(separator byte) {
	data, i := s.data, s.pos
	for i < len(data) && isSpace(data[i]) && !isLineEnd(data[i]) && (separator == blanks || data[i] != separator) {
		i++
	}
	s.pos = i
}

// atComment tells a comment from a spreadsheet's #N/A or a colour such as #ff0000.
func (s *scanner) atComment() bool {
	rest := s.rest()
	return len(rest) > 0 && rest[0] == '#' && (len(rest) == 1 || isSpace(rest[1]))
}

func (s *scanner) plainCell(separator byte) []byte {
	if separator == blanks {
		return s.word()
	}
	data, from := s.data, s.pos
	i, end := from, from
	for ; i < len(data) && data[i] != separator; i++ {
		if !isSpace(data[i]) {
			end = i + 1
		} else if s.pos = i + 1; isLineEnd(data[i]) || s.atComment() {
			break
		}
	}
	s.pos = i
	return data[from:end]
}

// quotedCell reads a cell in double quotes, which may hold separators, line ends and doubled quotes.
func (s *scanner) quotedCell(separator byte) ([]byte, bool) {
	from := s.pos
	if from == len(s.data) || s.data[from] != '"' {
		return nil, false
	}
	text := start(s.rest(), sniffed)
	for i := 1; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if i+1 < len(text) && text[i+1] == '"' {
			i++
			continue
		}
		s.pos = from + i + 1
		s.skipPadding(separator)
		if s.pos == len(s.data) || s.data[s.pos] == separator || isLineEnd(s.data[s.pos]) || separator == blanks && s.pos > from+i+1 {
			return bytes.TrimSpace(text[1:i]), true
		}
		break
	}
	s.pos = from
	return nil, false
}

// parseCell is parseNumber that reads the usual marks for a missing value as NaN.
func parseCell(cell []byte) (float64, bool) {
	if value, ok := parseNumber(cell); ok {
		return value, true
	}
	if trimmed := bytes.TrimSpace(cell); len(trimmed) < len(cell) { // no-break spaces too
		return parseCell(trimmed)
	}
	missing := slices.ContainsFunc([]string{"", "na", "n/a", "#n/a", "null", "none"}, func(mark string) bool { return equalFold(cell, mark) })
	return math.NaN(), missing
}

func isNumber(cell []byte) bool {
	_, ok := parseNumber(cell)
	return ok
}

// isWord reports whether a cell is neither a number nor a mark for a missing one.
func isWord(cell []byte) bool {
	_, ok := parseCell(cell)
	return !ok
}

// nextRow moves to the next row that is neither a comment nor blank, and reports whether there is one.
// A row of only separators or dashes is blank.
func (s *scanner) nextRow() bool {
	for s.pos < len(s.data) {
		if isLineEnd(s.data[s.pos]) {
			s.pos++
			continue
		}
		from := s.pos
		s.atLineEnd()
		if !isComment(s.rest()) {
			for ; s.pos < len(s.data) && !isLineEnd(s.data[s.pos]); s.pos++ {
				if c := s.data[s.pos]; isDigit(c) || c|0x20-'a' < 26 {
					s.pos = from
					return true
				}
			}
		}
		s.restOfLine()
	}
	return false
}

func isComment(line []byte) bool {
	if len(line) > 1 && line[0] == '#' { // but not a spreadsheet's #N/A or #VALUE!
		return !spreadsheetError.Match(start(line, 8))
	}
	return len(line) > 0 && (line[0] == '#' || line[0] == '%') || hasPrefixFold(line, "//")
}

var spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])`)
