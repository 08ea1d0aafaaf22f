package format

import (
	"bytes"
	"cmp"
)

// isOBJ looks for a vertex, or another statement that only OBJ has, among the first lines.
func isOBJ(text []byte) bool {
	s := scanner{data: text}
	for lines := 0; lines < 64 && s.skipComments(); lines++ {
		switch lowered(s.word()) {
		case "mtllib", "usemtl":
			return true
		case "v", "vn", "vt":
			if _, ok := parseNumber(s.word()); ok {
				return true
			}
		}
		s.restOfLine()
	}
	return false
}

func (d *decoder) readOBJ(text []byte) error {
	d.shape.Format = "obj"
	points, faces, err := d.countOBJ(text)
	if err != nil {
		return err
	}
	if err := d.expectPoints(points); err != nil {
		return err
	}
	if err := d.expectFaces(faces); err != nil {
		return err
	}
	s, freeForm := &scanner{data: text}, false
	for s.skipComments() {
		switch keyword := s.word(); {
		case equalFold(keyword, "v"):
			var p [3]float64
			if p, err = s.point(); err == nil {
				err = d.addPoint(p)
			}
		case equalFold(keyword, "f"):
			err = d.readOBJFace(s)
		case equalFold(keyword, "surf"):
			freeForm = true
		}
		s.restOfLine()
		if err = cmp.Or(err, d.step()); err != nil {
			return err
		}
	}
	if freeForm && faces == 0 {
		return unsupported("an OBJ of free-form (NURBS) surfaces", "export it as a polygon mesh")
	}
	return nil
}

// countOBJ counts the vertices and faces, so that their memory is taken once.
func (d *decoder) countOBJ(text []byte) (points, faces int, err error) {
	for s := (scanner{data: text}); err == nil && s.skipSpace(); err = d.step() {
		if keyword := s.word(); equalFold(keyword, "v") {
			points++
		} else if equalFold(keyword, "f") {
			faces++
		}
		s.restOfLine()
	}
	return points, faces, err
}

// readOBJFace reads corners such as 7, 7/1/2 or -1//3. Indices count from 1, or back from the latest vertex.
func (d *decoder) readOBJFace(s *scanner) error {
	corners := 0
	for !s.atLineEnd() && s.rest()[0] != '#' {
		word, continued := bytes.CutSuffix(s.word(), []byte(`\`))
		if len(word) > 0 {
			index, n := leadingNumber(word)
			if index == 0 || n < len(word) && word[n] != '/' {
				return s.broken("%s is not a vertex index; OBJ counts from 1", quote(word))
			}
			if index < 0 {
				index += float64(len(d.shape.Points) + 1)
			}
			if err := d.addCorner(index - 1); err != nil {
				return err
			}
			corners++
		}
		if continued && !s.skipSpace() {
			return s.missing()
		}
	}
	if corners < 3 && s.pos == len(s.data) {
		return s.missing()
	}
	return d.endFace()
}
