package format

import (
	"bytes"
	"cmp"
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
		word := s.word()
		ends := hasPrefixFold(word, "end")
		if ends {
			if word = word[len("end"):]; len(word) == 0 {
				word = s.word()
			}
		}
		switch {
		case equalFold(word, "vertex") && inFacet:
			corners++
			err = d.readSTLVertex(s)
		case equalFold(word, "facet") && !inFacet && !ends:
			corners, inFacet, closed = 0, true, false
		case equalFold(word, "facet") && inFacet && ends:
			if corners < 3 {
				return s.broken("a facet has %d vertices", corners)
			}
			inFacet, closed = false, true
			err = d.endFace()
		case hasPrefixFold(word, "solid") && !inFacet:
			closed = ends
			skipSTLName(s)
		case equalFold(word, "facet"), equalFold(word, "vertex"), hasPrefixFold(word, "solid"):
			return s.broken("the keyword %s is out of place", quote(word))
		case !inFacet && !ends && s.pos == len(text) && hasPrefixFold([]byte("facet"), lowered(word)):
			closed = false
		}
		if err = cmp.Or(err, d.step()); err != nil {
			return err
		}
	}
	if !closed {
		return truncated("it ends in the middle of triangle %d", len(d.shape.FaceEnds)+1)
	}
	return nil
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
