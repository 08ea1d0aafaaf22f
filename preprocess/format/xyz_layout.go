package format

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
)

// layout is how a file of delimited text holds its points.
type layout struct {
	separator   byte
	foreignMark byte   // the comma or point that is not this file's decimal mark
	columns     [3]int // of x, y and z
	least, most int    // cells in a row
	start       int    // of the first point's row
	declared    int    // by a count line, or -1
	header      []byte
}

// sampleRow is one of the first rows, from which the layout is judged.
type sampleRow struct {
	pos   int
	cells [][]byte
}

const sampleRows = 128

// findLayout settles the separator, where the points start, their columns and the decimal mark, in that order.
func findLayout(text []byte) (*layout, error) {
	l := &layout{declared: -1}
	var rows []sampleRow
	best := 0
	for _, separator := range []byte{';', '|', '\t', blanks, ','} {
		if candidate, score := sample(text, separator); score > best {
			l.separator, rows, best = separator, candidate, score
		}
	}
	if best == 0 {
		return nil, noPoints(text)
	}
	first := firstPoint(rows)
	if first > 0 {
		if n, ok := loneCount(rows[first-1].cells); ok {
			l.declared = n
		}
	}
	if first == 2 && l.declared >= 0 && len(rows) > 6 && len(rows[2].cells) == 3 && len(rows[6].cells) == 4 {
		return nil, unsupported("a PTX scan", viaCloudCompare)
	}
	above, rows := rows[:first], rows[first:]
	names := l.findHeader(text[:rows[0].pos])
	if l.separator == ',' && names == nil && len(rows) > 1 && isPandasHeader(rows[0].cells, rows[1].cells) {
		names, rows = rows[0].cells, rows[1:]
	}
	if names == nil && l.separator != blanks && first > 0 && numbers(rows[0].cells) > 3 {
		if other := above[first-1].cells; len(other) == len(rows[0].cells) && !slices.ContainsFunc(other[1:], func(cell []byte) bool { return !isWord(cell) }) {
			return nil, broken("the header starting %s does not say which columns are the coordinates; name them x, y and z", quote(other[0]))
		}
	}
	l.start = rows[0].pos
	s := &scanner{data: text, pos: l.start}
	if err := l.findColumns(s, names, rows); err != nil {
		return nil, err
	}
	l.least, l.most = slices.Max(l.columns[:])+1, max(len(names), len(rows[0].cells))
	for i, cell := range rows[0].cells {
		if isNumber(cell) {
			l.least = max(l.least, i+1)
		}
	}
	return l, l.findMark(s, rows)
}

// sample splits the first rows, and scores the separator by how many of them have three numbers.
func sample(text []byte, separator byte) (rows []sampleRow, score int) {
	s := scanner{data: text}
	if !s.nextRow() {
		return nil, 0
	}
	s.data = start(text, s.pos+4*sniffed)
	if separator != blanks && bytes.IndexByte(s.rest(), separator) < 0 {
		return nil, 0
	}
	for len(rows) < sampleRows && s.nextRow() {
		row := sampleRow{pos: s.pos}
		row.cells = s.cells(separator, make([][]byte, 0, 8))
		if rows = append(rows, row); numbers(row.cells) >= 3 {
			score++
		}
	}
	return rows, score
}

// decorated matches a number with thousands separators, a unit or an accountant's sign: we refuse it, but it is no title.
var decorated = regexp.MustCompile(`^\(?[-+]?(\d{1,3}([.,' \x{a0}\x{202f}]\d{3})+|\d+)([.,]\d+)?(\)|-| ?[a-z]{1,2})?$`)

func resemblesNumber(cell []byte) bool {
	return isNumber(cell) || len(cell) < 32 && decorated.Match(cell)
}

func numbers(row [][]byte) (n int) {
	for _, cell := range row {
		if resemblesNumber(cell) {
			n++
		}
	}
	return n
}

// noPoints tells a table without three coordinates from text that is no table.
func noPoints(text []byte) error {
	for _, separator := range []byte{';', '\t', ',', blanks} {
		if l := (layout{separator: separator}); l.findHeader(start(text, 1024)) != nil {
			return broken("it has a header of coordinates but no row with three numbers")
		}
		rows, _ := sample(text, separator)
		if len(rows) > 2 && !slices.ContainsFunc(rows[1:], func(row sampleRow) bool { return numbers(row.cells) != 2 }) {
			return broken("its rows have two numbers; a point needs x, y and z")
		}
	}
	return unknown()
}

// firstPoint returns the first row that is no title. A damaged point counts, so that it is reported and not skipped.
func firstPoint(rows []sampleRow) int {
	var whole []sampleRow
	for _, row := range rows {
		if numbers(row.cells) >= 3 {
			whole = append(whole, row)
		}
	}
	typical := whole[len(whole)/2].cells
	return slices.IndexFunc(rows, func(row sampleRow) bool {
		n, leads := numbers(row.cells), len(row.cells) > 0 && resemblesNumber(row.cells[0])
		if _, isCount := loneCount(row.cells); len(row.cells) == len(typical) && !isCount {
			return n >= 2 || leads || !slices.ContainsFunc(row.cells, isWord)
		}
		return n >= 2 && (leads || n >= 3 && !resemblesNumber(typical[0]))
	})
}

var (
	// headerNoise is what surrounds the names in a header: a comment mark, a leading "columns:", and units.
	headerNoise = regexp.MustCompile(`^\s*(#|%|//)*\s*([A-Za-z ]+: )?|\([^()]*\)|\[[^\[\]]*\]`)
	notName     = regexp.MustCompile(`[^a-z0-9]`)
	axisName    = regexp.MustCompile(`^(?:p|pt|pos|position|points?|vertex|coords?|coordinates?|loc|location)?` +
		`(?:(x|0|e|east|easting|lon|longitude)|(y|1|n|north|northing|lat|latitude)|(z|2|h|elev|elevation|height|alt|altitude))` +
		`(?:pos|position|coord|coordinate|value|axis)?(?:m|cm|mm|ft|in|deg|meters|metres)?$`)
)

// axes returns the columns that the names give to x, y and z, or -1. The letters themselves win over other names.
func axes(names [][]byte) [3]int {
	columns := [3]int{-1, -1, -1}
	var lettered [3]bool
	for column, name := range names {
		match := axisName.FindStringSubmatch(notName.ReplaceAllString(lowered(name), ""))
		for axis := 0; axis < 3 && match != nil; axis++ {
			isLetter := match[axis+1] == "xyz"[axis:axis+1]
			if match[axis+1] != "" && (columns[axis] < 0 || isLetter && !lettered[axis]) {
				columns[axis], lettered[axis] = column, isLetter
			}
		}
	}
	return columns
}

// findHeader returns the names in the last line before the points that names x and y. It may be a comment.
func (l *layout) findHeader(before []byte) (names [][]byte) {
	for s := (scanner{data: before[max(0, len(before)-sniffed):]}); s.skipSpace(); {
		for s.pos > 0 && !isLineEnd(s.data[s.pos-1]) { // a leading tab is an unnamed column
			s.pos--
		}
		line := s.restOfLine()
		plain := scanner{data: headerNoise.ReplaceAll(line, nil)}
		if hasPrefixFold(line, "\t") && l.separator == '\t' {
			plain.data = append([]byte("\t"), plain.data...)
		}
		cells := plain.cells(l.separator, nil)
		if columns := axes(cells); columns[0] >= 0 && columns[1] >= 0 && numbers(cells) == 0 {
			names, l.header = cells, line
		}
	}
	return names
}

// isPandasHeader recognises the 0,1,2 that pandas writes above unnamed columns of fractions.
func isPandasHeader(row, next [][]byte) bool {
	if len(row) != len(next) {
		return false
	}
	if len(row[0]) == 0 { // above the index
		row, next = row[1:], next[1:]
	}
	for i, cell := range row {
		if string(cell) != strconv.Itoa(i) || i < 3 && bytes.IndexByte(next[i], '.') < 0 {
			return false
		}
	}
	return true
}

// findColumns follows the header if there is one, and otherwise takes the first three columns of numbers.
func (l *layout) findColumns(s *scanner, names [][]byte, rows []sampleRow) error {
	const cure = "add a header row with one name for each column, x, y and z among them"
	first := rows[0].cells
	if names != nil {
		l.columns = axes(names)
		width := len(filled(first))
		switch {
		case l.columns[2] < 0:
			return broken("the header %s names no z column; %s", quote(l.header), cure)
		case width == len(filled(names)), l.separator != blanks && width <= len(names):
			return nil
		case l.separator == ',' && !bytes.Contains(bytes.Join(first, nil), []byte(".")):
			return s.broken("the row has %d values under %d names, so its commas may be decimal marks; separate columns with semicolons, or %s", width, len(names), cure)
		case l.columns[0] != 0 || !slices.IsSorted(l.columns[:]):
			return s.broken("the row has %d values under %d names; %s", width, len(names), cure)
		}
	}
	column := 0
	for axis := range l.columns {
		for column < len(first) && !holdsNumbers(rows, column) {
			column++
		}
		l.columns[axis] = column
		column++
	}
	if numbers(first) > 3 && countsUp(rows, l.columns[0]) {
		return s.broken("column %d counts up by one, so it may be a row number or x; %s", l.columns[0]+1, cure)
	}
	return nil
}

// holdsNumbers is false for a column of names, and for an empty one.
func holdsNumbers(rows []sampleRow, column int) bool {
	return slices.ContainsFunc(rows, func(row sampleRow) bool {
		return column < len(row.cells) && len(row.cells[column]) > 0 && (isDigit(row.cells[column][0]) || resemblesNumber(row.cells[column]))
	})
}

// countsUp reports whether a column is n, n+1, n+2... through the whole sample.
func countsUp(rows []sampleRow, column int) bool {
	previous := 0
	for i, row := range rows {
		if column >= len(row.cells) {
			return false
		}
		n, err := strconv.Atoi(string(row.cells[column]))
		if err != nil || i > 0 && n != previous+1 {
			return false
		}
		previous = n
	}
	return len(rows) >= 3
}

var thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)

// findMark takes the comma as the decimal mark if the sample's coordinates have it more often than the point.
func (l *layout) findMark(s *scanner, rows []sampleRow) error {
	var points, commas, whole int
	var doubtful [][]byte
	for _, row := range rows {
		for _, column := range l.columns {
			if column >= len(row.cells) {
				continue
			}
			switch cell := row.cells[column]; {
			case bytes.IndexByte(cell, '.') >= 0:
				points++
			case bytes.IndexByte(cell, ',') < 0:
				whole++
			default:
				if commas++; len(doubtful) == commas-1 && thousands.Match(cell) {
					doubtful = append(doubtful, cell)
				}
			}
		}
	}
	switch {
	case points+commas == 0 && l.separator == ';':
		l.foreignMark = 0 // no evidence, and either mark is usual
	case commas <= points:
		l.foreignMark = ','
	case len(doubtful) == commas && whole > 0:
		return s.broken("%s is ambiguous: its comma may be a decimal mark or a thousands separator; use decimal points and no thousands separators", quote(doubtful[0]))
	default:
		l.foreignMark = '.'
	}
	return nil
}
