package format

import "slices"

// plyHeader is what a PLY file declares.
type plyHeader struct {
	encoding string
	elements []table
	fields   int
}

func (d *decoder) readPLY(data []byte) error {
	d.shape.Format = "ply"
	s := &scanner{data: data}
	h, err := d.readPLYHeader(s)
	if err != nil {
		return err
	}
	vertices := h.find("vertex", "vertices", "point", "points")
	if vertices == nil {
		return broken("the PLY header declares no vertex element")
	}
	if slices.ContainsFunc(vertices.fields, func(f field) bool { return f.name == "packed_position" }) {
		return unsupported("a compressed Gaussian splat", "export it as an uncompressed PLY, for example with SuperSplat")
	}
	faces := h.find("face", "faces")
	hasFaces := markIndices(faces, roleFace)
	markIndices(h.find("tristrips"), roleStrip)

	body := s.payload()
	for i := range h.elements {
		t := &h.elements[i]
		room := t.binaryRoom(body)
		if h.encoding == "ascii" {
			room = t.textRoom(s.rest())
		}
		if t == vertices {
			err = d.startPoints(t, room)
		} else if t == faces && hasFaces {
			err = d.startFaces(t, room)
		}
		if err != nil {
			return err
		}
		if h.encoding == "ascii" {
			err = d.readText(t, s)
		} else {
			body, err = d.readBinary(t, body)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *plyHeader) find(names ...string) *table {
	if i := slices.IndexFunc(h.elements, func(t table) bool { return slices.Contains(names, t.name) }); i >= 0 {
		return &h.elements[i]
	}
	return nil
}

// markIndices gives the role to the list of vertex indices: the one so named, or else the first of integers.
func markIndices(t *table, r role) bool {
	if t == nil {
		return false
	}
	i := slices.IndexFunc(t.fields, func(f field) bool {
		return f.isList() && (f.name == "vertex_indices" || f.name == "vertex_index")
	})
	if i < 0 {
		i = slices.IndexFunc(t.fields, func(f field) bool { return f.isList() && f.scalar.kind != 'f' })
	}
	if i >= 0 {
		t.fields[i].role = r
	}
	return i >= 0
}

// readPLYHeader stops at the end of the end_header line. Lines with no known keyword are comments.
func (d *decoder) readPLYHeader(s *scanner) (*plyHeader, error) {
	h := &plyHeader{}
	for s.skipSpace() {
		var err error
		keyword := s.word()
		switch {
		case equalFold(keyword, "format"):
			h.encoding = lowered(s.word())
		case equalFold(keyword, "element"):
			t := table{name: lowered(s.word())}
			t.rows, err = s.count()
			h.elements = append(h.elements, t)
		case equalFold(keyword, "property"):
			err = h.addProperty(s)
		}
		s.restOfLine()
		if err == nil {
			err = d.checkHeader(s.pos)
		}
		switch {
		case err != nil:
			return nil, err
		case h.fields+len(h.elements) > mostFields:
			return nil, broken("the PLY header has over %d elements and properties", mostFields)
		case !equalFold(keyword, "end_header"):
		case h.encoding == "ascii", h.encoding == "binary_little_endian", h.encoding == "binary_big_endian":
			return h, nil
		default:
			return nil, broken("the PLY format is %s, not ascii, binary_little_endian or binary_big_endian", quote(h.encoding))
		}
	}
	return nil, truncated("the PLY header has no end_header")
}

func (h *plyHeader) addProperty(s *scanner) (err error) {
	if len(h.elements) == 0 {
		return s.broken("a property comes before any element")
	}
	f := field{repeat: 1, role: roleNone}
	word := s.word()
	if equalFold(word, "list") {
		f.repeat = 0
		if f.length, err = h.scalar(s, s.word()); err != nil {
			return err
		}
		word = s.word()
	}
	if f.scalar, err = h.scalar(s, word); err != nil {
		return err
	}
	f.name = lowered(s.word())
	t := &h.elements[len(h.elements)-1]
	t.fields = append(t.fields, f)
	h.fields++
	return nil
}

func (h *plyHeader) scalar(s *scanner, name []byte) (scalar, error) {
	t := scalar{bigEndian: h.encoding == "binary_big_endian"}
	switch lowered(name) {
	case "char", "int8":
		t.kind, t.size = 'i', 1
	case "uchar", "uint8", "bool", "byte":
		t.kind, t.size = 'u', 1
	case "short", "int16":
		t.kind, t.size = 'i', 2
	case "ushort", "uint16":
		t.kind, t.size = 'u', 2
	case "int", "int32":
		t.kind, t.size = 'i', 4
	case "uint", "uint32":
		t.kind, t.size = 'u', 4
	case "int64":
		t.kind, t.size = 'i', 8
	case "uint64":
		t.kind, t.size = 'u', 8
	case "half", "float16":
		t.kind, t.size = 'f', 2
	case "float", "float32":
		t.kind, t.size = 'f', 4
	case "double", "float64":
		t.kind, t.size = 'f', 8
	default:
		if s.pos == len(s.data) {
			return t, s.missing()
		}
		if h.encoding != "ascii" {
			return t, s.broken("%s is not a PLY type", quote(name))
		}
		t.kind, t.size = 'f', 8 // text needs no sizes
	}
	return t, nil
}
