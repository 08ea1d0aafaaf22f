package format

import (
	"math"
	"slices"
	"strings"
)

// table is a run of records of one layout: a PLY element, or the points of a PCD, NPY or LAS file.
type table struct {
	name   string
	rows   int
	fields []field
}

// mostFields bounds the memory that a header can claim for its fields.
const mostFields = 1 << 16

// field is a value that each record has repeat times, or a list that starts with its length.
type field struct {
	name   string
	scalar scalar
	repeat int
	length scalar // of a list
	role   role
}

func (f *field) isList() bool { return f.length.size > 0 }
func (f *field) size() int    { return f.repeat * f.scalar.size }

// role is what a field means to us. The first three are also the axes' indices.
type role uint8

const (
	roleX role = iota
	roleY
	roleZ
	roleLabel
	roleFace
	roleStrip
	roleNone
)

// xyzTable describes points that are three numbers of one type.
func xyzTable(rows int, number scalar) *table {
	t := &table{name: "point", rows: rows}
	for _, name := range []string{"x", "y", "z"} {
		t.fields = append(t.fields, field{name: name, scalar: number, repeat: 1})
	}
	return t
}

// assign gives the role to the first single number with one of the names, and reports whether there is one.
func (t *table) assign(r role, names ...string) bool {
	i := slices.IndexFunc(t.fields, func(f field) bool {
		return slices.Contains(names, f.name) && f.repeat == 1 && !f.isList() && f.scalar.numeric()
	})
	if i >= 0 {
		t.fields[i].role = r
	}
	return i >= 0
}

// startPoints finds the coordinates among the fields, and makes the shape's points: room is how many the file can hold.
func (d *decoder) startPoints(t *table, room int) error {
	for axis, name := range []string{"x", "y", "z"} {
		if !t.assign(role(axis), name) {
			var names []string
			for _, f := range t.fields[:min(len(t.fields), 8)] {
				names = append(names, quote(f.name))
			}
			return broken("its points have no %s coordinate; their fields begin [%s]", name, strings.Join(names, " "))
		}
	}
	if t.rows > room {
		return tooFew(t.name, t.rows, room)
	}
	if err := d.expectPoints(t.rows); err != nil {
		return err
	}
	d.shape.Points = d.shape.Points[:t.rows]
	if d.options.Labels && t.assign(roleLabel, "label", "scalar_label") {
		if err := grow(d, &d.shape.Labels, t.rows, 4); err != nil {
			return err
		}
		d.shape.Labels = d.shape.Labels[:t.rows]
	}
	return nil
}

// startFaces makes room for a table of faces: room is how many the file can hold.
func (d *decoder) startFaces(t *table, room int) error {
	if t.rows > room {
		return tooFew(t.name, t.rows, room)
	}
	return d.expectFaces(t.rows)
}

// store keeps a coordinate or a label.
func (d *decoder) store(row int, r role, value float64) {
	switch {
	case r <= roleZ:
		d.shape.Points[row][r] = value
	case math.Abs(value) <= math.MaxInt32:
		d.shape.Labels[row] = int32(value)
	default:
		d.shape.Labels[row] = -1
	}
}

// storeList keeps a face or a triangle strip of n indices, which next yields in turn.
func (d *decoder) storeList(r role, n int, next func() (float64, error)) error {
	if r == roleStrip {
		return d.storeStrip(n, next)
	}
	for range n {
		index, err := next()
		if err == nil {
			err = d.addCorner(index)
		}
		if err != nil {
			return err
		}
	}
	return d.endFace()
}

// storeStrip makes a face of each triangle in a strip, all wound alike. An index of -1 starts a new strip.
func (d *decoder) storeStrip(n int, next func() (float64, error)) error {
	var a, b float64
	for run := 0; n > 0; n-- {
		c, err := next()
		switch run++; {
		case err != nil:
		case c == -1 || c == math.MaxUint32:
			run = 0
		case run >= 3 && run%2 == 1:
			err = d.addTriangle([3]float64{a, b, c})
		case run >= 3:
			err = d.addTriangle([3]float64{b, a, c})
		}
		if err != nil {
			return err
		}
		a, b = b, c
	}
	return nil
}
