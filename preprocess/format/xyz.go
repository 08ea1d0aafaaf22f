package format

import (
	"bytes"
	"cmp"
)

// readXYZ reads one point a row: XYZ, CSV, PTS and their like.
func (d *decoder) readXYZ(text []byte) error {
	d.shape.Format = "xyz"
	l, err := findLayout(text)
	if err != nil {
		return err
	}
	if l.declared >= 0 && l.header == nil {
		d.shape.Format = "pts"
	}
	s := &scanner{data: text, pos: l.start}
	if err := cmp.Or(d.checkHeader(l.start), d.guessPoints(min(lineCount(s.rest()), len(text)/len("0 0 0")))); err != nil {
		return err
	}
	declared := l.declared
	var row [][]byte
	for s.nextRow() {
		from := s.pos
		row = s.cells(l.separator, row[:0])
		// A PTS file may hold several scans, each after its count, and joined files repeat their header.
		if n, ok := loneCount(row); ok && len(d.shape.Points) == declared {
			declared += n
		} else if !bytes.Equal(text[from:s.pos], l.header) {
			var p [3]float64
			if p, err = l.point(s, row); err == nil {
				err = d.addPoint(p)
			}
		}
		if err = cmp.Or(err, d.step()); err != nil {
			return err
		}
	}
	if len(d.shape.Points) < declared {
		return tooFew("point", declared, len(d.shape.Points))
	}
	return nil
}

// point reads the row that the scanner has just passed.
func (l *layout) point(s *scanner, row [][]byte) (p [3]float64, err error) {
	switch {
	case s.pos == len(s.data) && len(filled(row)) < l.least:
		return p, s.missing()
	case len(row) < l.least, len(row) > l.most && isNumber(row[l.most]):
		return p, s.broken("the row has %d values, but the first has %d; give every row the same columns", len(row), l.least)
	case equalFold(row[0], "total"), equalFold(row[0], "sum"):
		return p, s.broken("%s is not a point; remove the row", quote(row[0]))
	}
	for axis, column := range l.columns {
		cell := row[column]
		var ok bool
		if p[axis], ok = parseCell(cell); !ok {
			return p, s.broken("%s is not a plain number; remove any text, unit or thousands separator", quote(cell))
		}
		if bytes.IndexByte(cell, l.foreignMark) >= 0 {
			return p, s.broken("%s is ambiguous, since the file has both commas and points in numbers; use one decimal mark and no thousands separators", quote(cell))
		}
	}
	return p, nil
}

// filled drops the empty cells that end a row.
func filled(row [][]byte) [][]byte {
	for len(row) > 0 && len(row[len(row)-1]) == 0 {
		row = row[:len(row)-1]
	}
	return row
}

// loneCount reads a row that is one whole number.
func loneCount(row [][]byte) (int, bool) {
	if row = filled(row); len(row) != 1 {
		return 0, false
	}
	return parseCount(row[0])
}
