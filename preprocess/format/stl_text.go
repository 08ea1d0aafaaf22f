package format

import (
	"bytes"
	"strings"
)

// isTextSTL wants more than the word "solid", which also starts many binary files and some titles.
func isTextSTL(text []byte) bool {
	if keyword := firstKeyword(text); !strings.HasPrefix(keyword, "solid") && keyword != "facet" {
		return false
	}
	head := bytes.ToLower(start(text, 1024))
	if bytes.Contains(head, []byte("outer loop")) {
		return true
	}
	return isText(text) && (lineCount(bytes.TrimSpace(head)) == 1 ||
		bytes.Contains(head, []byte("facet")) || bytes.Contains(head, []byte("end")))
}

// readTextSTL reads every solid. Only the vertices and the nesting matter: normals are often not numbers.
func (d *decoder) readTextSTL(text []byte) error {
	d.shape.Format = "stl"
	const leastFacet = len("facet vertex 0 0 0 vertex 0 0 0 vertex 0 0 0 endfacet")
	facets := min((bytes.Count(text, []byte("x"))+bytes.Count(text, []byte("X")))/3, len(text)/leastFacet) // each "vertex" has one
	if err := d.guessPoints(3 * facets); err != nil {
		return err
	}
	if err := d.expectFaces(min(facets, d.options.MaxFaces)); err != nil {
		return err
	}
	s := &scanner{data: text}
	corners, inFacet, closed := 0, false, false
	for s.skipSpace() {
		var err error
		switch keyword := readSTLKeyword(s); {
		case keyword == stlOther:
		case keyword == stlVertex && inFacet:
			corners++
			err = d.readSTLVertex(s)
		case keyword == stlFacet && !inFacet:
			corners, inFacet, closed = 0, true, false
		case keyword == stlEndFacet && inFacet:
			if corners < 3 {
				return s.broken("a facet has %d vertices", corners)
			}
			inFacet, closed = false, true
			err = d.endFace()
		case (keyword == stlSolid || keyword == stlEndSolid) && !inFacet:
			closed = keyword == stlEndSolid
			skipSTLName(s)
		default:
			return s.broken("a keyword is out of place; each triangle is facet, three vertex lines and endfacet")
		}
		if err == nil {
			err = d.step()
		}
		if err != nil {
			return err
		}
	}
	if !closed {
		return truncated("it ends in the middle of triangle %d", len(d.shape.FaceEnds)+1)
	}
	return nil
}

type stlKeyword int

const (
	stlOther stlKeyword = iota
	stlSolid
	stlFacet
	stlVertex
	stlEndFacet
	stlEndSolid
)

// readSTLKeyword reads the word at the scanner, in any case, and the one after a lone "end".
func readSTLKeyword(s *scanner) stlKeyword {
	if rest := s.rest(); len(rest) > 6 && string(rest[:7]) == "vertex " { // by far the most usual
		s.pos += 7
		return stlVertex
	}
	switch word := s.word(); word[0] | 0x20 {
	case 'v':
		if equalFold(word, "vertex") {
			return stlVertex
		}
	case 'f':
		if equalFold(word, "facet") || s.pos == len(s.data) { // or one that was cut short
			return stlFacet
		}
	case 's':
		if hasPrefixFold(word, "solid") {
			return stlSolid
		}
	case 'e':
		if equalFold(word, "end") {
			word = s.word()
		} else if hasPrefixFold(word, "end") {
			word = word[len("end"):]
		}
		if equalFold(word, "facet") {
			return stlEndFacet
		}
		if hasPrefixFold(word, "solid") {
			return stlEndSolid
		}
	}
	return stlOther
}

func (d *decoder) readSTLVertex(s *scanner) error {
	p, err := s.point()
	if err != nil {
		return err
	}
	if err := d.addPoint(p); err != nil {
		return err
	}
	return d.addCorner(float64(len(d.shape.Points) - 1))
}

// skipSTLName skips the rest of the line, unless the first facet follows on it.
func skipSTLName(s *scanner) {
	for !s.atLineEnd() {
		if from := s.pos; equalFold(s.word(), "facet") && equalFold(s.word(), "normal") {
			s.pos = from
			return
		}
	}
}
