package format

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/hschendel/stl"
)

// A binary STL is 80 free bytes, a count, and that many records: a normal, three vertices and two spare bytes.
const (
	stlHeader = 84
	stlRecord = 50
)

func stlCount(data []byte) int { return int(binary.LittleEndian.Uint32(data[stlHeader-4:])) }

func isWholeBinarySTL(data []byte) bool {
	return len(data) > stlHeader && len(data) == stlHeader+stlRecord*stlCount(data)
}

// resemblesBinarySTL judges a file whose count does not fit its size. The format has no
// signature, so the evidence is a printable header or first vertices of a believable size.
func resemblesBinarySTL(data []byte) bool {
	if len(data) < stlHeader+stlRecord {
		title := unpadded(start(data, stlHeader-4))
		return len(data) >= stlHeader && stlCount(data) < 1<<24 && (stlCount(data) > 0 || len(data) == stlHeader) && isText(title)
	}
	seen := false
	for record := range slices.Chunk(start(data[stlHeader:], 16*stlRecord), stlRecord) {
		for i := 12; i+4 <= len(record) && i < 48; i += 4 {
			size := math.Abs(scalar{kind: 'f', size: 4}.value(record[i:]))
			if size > 1e12 || size != 0 && size < 1e-35 {
				return false
			}
			seen = seen || size > 0
		}
	}
	return seen
}

func (d *decoder) readBinarySTL(data []byte) error {
	d.shape.Format = "stl"
	body := data[stlHeader:]
	count, room := stlCount(data), len(body)/stlRecord
	if count > room {
		return tooFew("triangle", count, room)
	}
	// Writers that stream leave the count too small. Then whole records follow, where others leave padding.
	if extra := body[count*stlRecord:]; len(bytes.Trim(extra, "\x00 ")) > 0 && len(extra)%stlRecord == 0 {
		count = room
	} else if count == 0 && room > 0 {
		return truncated("it ends in the middle of triangle %d", room+1)
	}
	if err := d.expectPoints(3 * count); err != nil {
		return err
	}
	if err := d.expectFaces(count); err != nil {
		return err
	}
	// The library wants a file whose count is exact, so it gets the records as a series of small files.
	file := make([]byte, stlHeader)
	for records := range slices.Chunk(body[:count*stlRecord], chunk*stlRecord) {
		binary.LittleEndian.PutUint32(file[stlHeader-4:], uint32(len(records)/stlRecord))
		file = append(file[:stlHeader], records...)
		if err := cmp.Or(stl.CopyAll(bytes.NewReader(file), stlSink{d.shape}), d.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// stlSink is the stl.Writer that adds triangles to a shape, which has room for them.
type stlSink struct{ *Shape }

func (stlSink) SetName(string)          {}
func (stlSink) SetBinaryHeader([]byte)  {}
func (stlSink) SetASCII(bool)           {}
func (stlSink) SetTriangleCount(uint32) {}

func (s stlSink) AppendTriangle(t stl.Triangle) {
	for _, v := range t.Vertices {
		s.Corners = append(s.Corners, uint32(len(s.Points)))
		s.Points = append(s.Points, [3]float64{float64(v[0]), float64(v[1]), float64(v[2])})
	}
	s.FaceEnds = append(s.FaceEnds, uint32(len(s.Corners)))
}
