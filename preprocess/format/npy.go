package format

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const npyMagic = "\x93NUMPY"

// The header is a Python dictionary. Its descr is one type, or a list of (name, type) or (name, type, shape).
var (
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*True`)
	npyPlain   = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([^'"]*)['"]`)
	npyRecord  = regexp.MustCompile(`['"]descr['"]\s*:\s*\[(.*)\]`)
	npyField   = regexp.MustCompile(`^\s*\(\s*u?['"]([^'"]*)['"]\s*,\s*['"]([^'"]*)['"]\s*(?:,\s*\(([^)]*)\)\s*)?\)\s*,?`)
	npyType    = regexp.MustCompile(`^([<>|=]?)([a-zA-Z])(\d{1,6})(?:\[\w+\])?$`)
)

func (d *decoder) readNPY(data []byte) error {
	d.shape.Format = "npy"
	if len(data) < 12 {
		return truncated("it ends inside the NPY header")
	}
	length := scalar{kind: 'u', size: 4}
	if major := data[len(npyMagic)]; major == 1 {
		length.size = 2
	}
	end := 8 + length.size + int(length.value(data[8:]))
	if end > len(data) {
		return truncated("it ends inside the NPY header")
	}
	if err := d.checkHeader(end); err != nil {
		return err
	}
	header, body := string(start(data[8+length.size:end], sniffed)), data[end:]
	shape := npyShape.FindStringSubmatch(header)
	if shape == nil {
		return broken("the NPY header has no shape")
	}
	dims, err := npyDimensions(shape[1])
	if err != nil {
		return err
	}
	if record := npyRecord.FindStringSubmatch(header); record != nil && len(dims) <= 1 {
		t := &table{name: "point", rows: product(dims)}
		if t.fields, err = npyFields(record[1]); err != nil {
			return err
		}
		return d.readBinaryPoints(t, body)
	}
	plain := npyPlain.FindStringSubmatch(header)
	if len(dims) == 1 && dims[0] == 3 && strings.Count(shape[1], "1") > 0 {
		dims = []int{1, 3}
	}
	if plain == nil || len(dims) != 2 || dims[1] < 3 {
		return broken("the array has shape %s; save one cloud as N rows of x, y, z, for example with reshape(-1, 3)", quote(shape[1]))
	}
	number, err := npyScalar(plain[1])
	if err != nil {
		return err
	}
	return d.readMatrix(body, number, dims[0], dims[1], npyFortran.MatchString(header))
}

// readMatrix reads the first three columns, or the rows of a matrix of three long ones.
func (d *decoder) readMatrix(body []byte, number scalar, rows, columns int, byColumn bool) error {
	const usualColumns, mostColumns = 16, 128 // a Gaussian splat has 62; wider rows are features, not points
	if !number.numeric() {
		return broken("the array does not hold real numbers; convert it with astype('float64')")
	}
	if rows == 3 && columns > usualColumns {
		rows, columns, byColumn = columns, rows, !byColumn
	}
	if columns > mostColumns {
		return broken("the array has %d columns, too many for a point cloud; save N rows of x, y, z", columns)
	}
	t := xyzTable(rows, number)
	if !byColumn {
		t.fields = append(t.fields, field{scalar: number, repeat: columns - 3, role: roleNone})
		return d.readBinaryPoints(t, body)
	}
	if err := d.startPoints(t, len(body)/(columns*number.size)); err != nil {
		return err
	}
	for axis := range t.fields {
		d.storeColumn(&t.fields[axis], 0, rows, body[axis*rows*number.size:], number.size)
	}
	return nil
}

// npyDimensions parses the inside of a shape tuple, and drops the dimensions of length one.
func npyDimensions(tuple string) ([]int, error) {
	var dims []int
	for word := range strings.FieldsFuncSeq(tuple, func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		n, ok := parseCount([]byte(word))
		if !ok {
			return nil, broken("the NPY shape %s is not a list of counts", quote(tuple))
		}
		dims = append(dims, n)
	}
	return slices.DeleteFunc(dims, func(n int) bool { return n == 1 }), nil
}

func product(dims []int) int {
	total := 1.0
	for _, n := range dims {
		total = min(total*float64(n), 1<<40)
	}
	return int(total)
}

func npyFields(list string) (fields []field, err error) {
	for strings.TrimSpace(list) != "" {
		match := npyField.FindStringSubmatch(list)
		if match == nil {
			return nil, broken("the array's records are nested; save N rows of x, y, z")
		}
		list = list[len(match[0]):]
		number, typeErr := npyScalar(match[2])
		dims, shapeErr := npyDimensions(match[3])
		if err := cmp.Or(typeErr, shapeErr); err != nil {
			return nil, err
		}
		fields = append(fields, field{name: lowered([]byte(match[1])), scalar: number, repeat: min(product(dims), 1<<24), role: roleNone})
	}
	return fields, nil
}

func npyScalar(name string) (scalar, error) {
	match := npyType.FindStringSubmatch(name)
	if match == nil {
		return scalar{}, broken("the array holds %s, not numbers; convert it with astype('float64')", quote(name))
	}
	size, err := strconv.Atoi(match[3])
	if match[2] == "U" { // UTF-32 characters
		size *= 4
	}
	return scalar{kind: match[2][0], size: size, bigEndian: match[1] == ">"}, err
}
