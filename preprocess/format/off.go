package format

import (
	"cmp"
	"regexp"
)

// offKeyword has prefixes for texture, colour, normals and other dimensions. ModelNet glues the first count to it.
var offKeyword = regexp.MustCompile(`^(?i)((?:st)?c?n?c?(4?n?)off)(?:[\s\d#]|$)`)

func isOFF(text []byte) bool {
	s := scanner{data: text}
	return s.skipComments() && offKeyword.Match(start(s.rest(), 16))
}

func (d *decoder) readOFF(text []byte) error {
	d.shape.Format = "off"
	s := &scanner{data: text}
	s.skipComments()
	keyword := offKeyword.FindSubmatch(start(s.rest(), 16))
	s.pos += len(keyword[1])
	if s.skipComments(); len(keyword[2]) > 0 || hasPrefixFold(s.rest(), "binary") {
		return unsupported("a binary or higher-dimensional OFF", "save it as a plain text OFF, or as PLY")
	}
	number := scalar{kind: 'f', size: 8}
	vertices := xyzTable(0, number)
	faces := &table{name: "face", fields: []field{{length: number, role: roleFace}}}
	var err error
	if vertices.rows, err = s.count(); err != nil {
		return err
	}
	if faces.rows, err = s.count(); err != nil {
		return err
	}
	s.restOfLine()
	if err := cmp.Or(d.checkHeader(s.pos), d.startPoints(vertices, vertices.textRoom(s.rest()))); err != nil {
		return err
	}
	if err := d.readText(vertices, s); err != nil {
		return err
	}
	if err := d.startFaces(faces, faces.textRoom(s.rest())); err != nil {
		return err
	}
	return d.readText(faces, s)
}
