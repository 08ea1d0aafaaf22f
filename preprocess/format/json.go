package format

import (
	"bytes"
	"cmp"
	"math"
	"strings"
)

// isJSON tells JSON from a title in brackets by what follows the first bracket.
func isJSON(text []byte) bool {
	s := scanner{data: text}
	if !s.skipJSONWrapping() || s.rest()[0] != '[' {
		return hasPrefixFold(s.rest(), "{")
	}
	s.pos++
	return !s.skipSpace() || strings.IndexByte(`[]{"-0123456789`, s.rest()[0]) >= 0
}

// skipJSONWrapping skips the comment lines and Markdown fences around a document, and reports whether anything is left.
func (s *scanner) skipJSONWrapping() bool {
	for s.skipSpace() && (isComment(s.rest()) || hasPrefixFold(s.rest(), "```")) {
		s.restOfLine()
	}
	return s.pos < len(s.data)
}

// jsonReader parses straight into a shape: a general decoder would hold many times the body in memory.
// It also takes what Python and people write: NaN, Infinity, quoted numbers and a comma before a closing bracket.
type jsonReader struct {
	scanner
	d *decoder
}

// readJSON reads {"points": [...], "faces": [...]}, or the list of points alone.
func (d *decoder) readJSON(text []byte) error {
	d.shape.Format = "json"
	r := &jsonReader{scanner{data: text}, d}
	read := r.document
	if r.skipJSONWrapping(); r.peek() == '[' {
		read = r.points
	}
	if err := read(); err != nil {
		return err
	}
	if r.skipJSONWrapping() {
		return r.broken("%s follows the end of the JSON; send one cloud", quote(r.rest()))
	}
	return nil
}

func (r *jsonReader) document() error {
	var hasPoints, hasFaces bool
	var setting []byte
	err := r.object(func(key []byte) error {
		switch name := lowered(key); {
		case name == "points" && !hasPoints:
			hasPoints = true
			return r.points()
		case name == "faces" && !hasFaces:
			hasFaces = true
			return r.list('[', ']', r.face)
		case name == "points", name == "faces":
			return r.broken("the key %s appears twice", quote(key))
		case name == "asset", name == "accessors", name == "bufferviews":
			return unsupported("glTF", viaMeshLab)
		case name == "up", name == "top_k", name == "category", name == "model", name == "output":
			setting = key
		}
		return r.skipValue()
	})
	switch {
	case err != nil:
		return err
	case !hasPoints:
		return unknown()
	case setting != nil: // to ignore it would silently give another answer than the caller asked for
		return broken("%s is a setting, not part of the cloud; pass it as a query parameter or a flag", quote(setting))
	}
	return nil
}

func (r *jsonReader) points() error {
	rest := r.rest()
	most := min(bytes.Count(rest, []byte("["))+bytes.Count(rest, []byte("{")), len(rest)/len("[0,0,0]"))
	if err := r.d.guessPoints(most); err != nil {
		return err
	}
	return r.list('[', ']', r.point)
}

// point reads [x, y, z, ...], {"x": x, "y": y, "z": z, ...} or null.
func (r *jsonReader) point() (err error) {
	var p [3]float64
	seen := 0 // one bit an axis
	read := func(axis int) (err error) {
		if axis < 0 || axis > 2 {
			return r.skipValue()
		}
		seen |= 1 << axis
		p[axis], err = r.value()
		return err
	}
	switch c := r.peek(); {
	case c == '[':
		axis := -1
		err = r.list('[', ']', func() error { axis++; return read(axis) })
	case c == '{':
		err = r.object(func(key []byte) error {
			if len(key) != 1 {
				return r.skipValue()
			}
			return read(int(key[0]|0x20) - 'x')
		})
	case hasPrefixFold(r.rest(), "null"):
		r.pos += len("null")
		p, seen = [3]float64{math.NaN(), math.NaN(), math.NaN()}, 0b111
	default:
		return r.expected("a point such as [x, y, z]")
	}
	if err != nil {
		return err
	}
	if seen != 0b111 {
		return r.broken("point %d, counting from 0, lacks x, y or z", len(r.d.shape.Points))
	}
	return r.d.addPoint(p)
}

func (r *jsonReader) face() error {
	err := r.list('[', ']', func() error {
		index, err := r.value()
		if err != nil {
			return err
		}
		return r.d.addCorner(index)
	})
	return cmp.Or(err, r.d.endFace())
}

// peek returns the next byte that is not a space, or 0 at the end.
func (r *jsonReader) peek() byte {
	if !r.skipSpace() {
		return 0
	}
	return r.data[r.pos]
}

func (r *jsonReader) expected(what string) error {
	if !r.skipSpace() {
		return truncated("the JSON ends where it needs %s", what)
	}
	return r.broken("the JSON needs %s at %s", what, quote(r.rest()))
}

// list calls item at each element between the brackets.
func (r *jsonReader) list(opening, closing byte, item func() error) error {
	if r.peek() != opening {
		return r.expected(string(opening))
	}
	for r.pos++; r.peek() != closing; {
		if err := item(); err != nil {
			return err
		}
		if c := r.peek(); c == ',' {
			r.pos++
		} else if c != closing {
			return r.expected("a comma or " + string(closing))
		}
		if err := r.d.step(); err != nil {
			return err
		}
	}
	r.pos++
	return nil
}

// object calls member at the value of each key.
func (r *jsonReader) object(member func(key []byte) error) error {
	return r.list('{', '}', func() error {
		key, err := r.text()
		if err != nil {
			return err
		}
		if r.peek() != ':' {
			return r.expected("a colon")
		}
		r.pos++
		return member(bytes.TrimSpace(key))
	})
}

// text reads a string, and leaves its escapes as they are.
func (r *jsonReader) text() ([]byte, error) {
	if r.peek() != '"' {
		return nil, r.expected("a name in double quotes")
	}
	from := r.pos + 1
	for i := from; i < len(r.data); i++ {
		switch r.data[i] {
		case '\\':
			i++
		case '"':
			r.pos = i + 1
			return r.data[from:i], nil
		}
	}
	return nil, truncated("the JSON ends inside a string")
}

// atom reads a string, a number or a word such as null.
func (r *jsonReader) atom() ([]byte, error) {
	if r.peek() == '"' {
		return r.text()
	}
	data, from := r.data, r.pos
	i := from
	for i < len(data) && !isSpace(data[i]) && data[i] != ',' && data[i]|0x20 != '{' && data[i]|0x20 != '}' { // | also folds [ and ]
		i++
	}
	if i == from || i == len(data) {
		r.pos = i
		return nil, r.expected("a number")
	}
	r.pos = i
	return data[from:i], nil
}

func (r *jsonReader) value() (float64, error) {
	word, err := r.atom()
	if err != nil {
		return 0, err
	}
	value, ok := parseCell(word)
	if !ok || bytes.IndexByte(word, ',') >= 0 {
		return 0, r.broken("%s is not a number with a decimal point", quote(word))
	}
	return value, nil
}

// skipValue passes over one value of any kind, without recursion.
func (r *jsonReader) skipValue() error {
	for depth := 0; ; {
		switch c := r.peek(); {
		case c == '[' || c == '{':
			depth++
			r.pos++
		case depth > 0 && (c == ']' || c == '}'):
			depth--
			r.pos++
		case depth > 0 && (c == ',' || c == ':'):
			r.pos++
		default:
			if _, err := r.atom(); err != nil {
				return err
			}
		}
		if err := r.d.step(); err != nil || depth == 0 {
			return err
		}
	}
}
