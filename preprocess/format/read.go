package format

import (
	"context"
	"math"
	"os"
)

// Options bounds the work that a file can cause. A zero limit means none.
type Options struct {
	MaxPoints int
	// MaxFaces counts an n-gon as n-2 triangles, and every face as at least one.
	MaxFaces int
	// MaxHeader is in bytes.
	MaxHeader int
	// Labels reads the `label` field of a PLY or PCD file into Shape.Labels.
	Labels bool
	// Reserve, if set, is called with the size of each allocation that grows with the file,
	// before it is made. Its error ends the read, and is returned as it is.
	Reserve func(bytes int64) error
}

// Read decodes a whole file, whose content decides its format. The result does not refer to data.
func Read(ctx context.Context, data []byte, options Options) (*Shape, error) {
	options.MaxPoints = orAtMost(options.MaxPoints, math.MaxInt32)
	options.MaxFaces = orAtMost(options.MaxFaces, math.MaxUint32/3)
	options.MaxHeader = orAtMost(options.MaxHeader, math.MaxInt32)
	d := decoder{ctx: ctx, options: options, shape: &Shape{}}
	if err := d.decode(data); err != nil {
		return nil, err
	}
	for _, corner := range d.shape.Corners {
		if int(corner) >= len(d.shape.Points) {
			return nil, broken("a face uses vertex %d, counting from 0, but there are %d vertices", corner, len(d.shape.Points))
		}
	}
	return d.shape, nil
}

// ReadFile is Read on the named file.
func ReadFile(ctx context.Context, path string, options Options) (*Shape, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Read(ctx, data, options)
}

func orAtMost(limit, most int) int {
	if limit <= 0 {
		return most
	}
	return min(limit, most)
}

// decoder builds one Shape within the limits. Each format adds its reader as a method.
type decoder struct {
	ctx       context.Context
	options   Options
	shape     *Shape
	triangles int // as MaxFaces counts them
	steps     int
}

// chunk is how many records are read between two looks at the context.
const chunk = 4096

// step counts one record, and reports a cancelled context.
func (d *decoder) step() error {
	if d.steps++; d.steps%chunk != 0 {
		return nil
	}
	return d.ctx.Err()
}

func (d *decoder) reserve(bytes int) error {
	if d.options.Reserve == nil {
		return nil
	}
	return d.options.Reserve(int64(bytes))
}

// grow makes room in s for n more elements of the given size, after reserving their memory.
func grow[T any](d *decoder, s *[]T, n, size int) error {
	if n <= cap(*s)-len(*s) {
		return nil
	}
	n = max(len(*s)+n, cap(*s)+cap(*s)/2)
	if err := d.reserve(n * size); err != nil {
		return err
	}
	*s = append(make([]T, 0, n), *s...)
	return nil
}

// expectPoints makes room for exactly n points. The caller has checked that the file can hold them.
func (d *decoder) expectPoints(n int) error {
	if n > d.options.MaxPoints-len(d.shape.Points) {
		return &LimitError{"points", d.options.MaxPoints}
	}
	return grow(d, &d.shape.Points, n, 24)
}

// guessPoints makes room for up to n points, where the file does not say how many it has.
func (d *decoder) guessPoints(n int) error {
	return d.expectPoints(min(n, d.options.MaxPoints))
}

func (d *decoder) addPoint(p [3]float64) error {
	if len(d.shape.Points) == cap(d.shape.Points) || len(d.shape.Points) == d.options.MaxPoints {
		if err := d.expectPoints(1); err != nil {
			return err
		}
	}
	d.shape.Points = append(d.shape.Points, p)
	return nil
}

// expectFaces makes room for n more triangles. The caller has checked that the file can hold them.
func (d *decoder) expectFaces(n int) error {
	if n > d.options.MaxFaces-d.triangles {
		return &LimitError{"faces", d.options.MaxFaces}
	}
	if err := grow(d, &d.shape.FaceEnds, n, 4); err != nil {
		return err
	}
	return grow(d, &d.shape.Corners, 3*n, 4)
}

// addCorner adds a point index to the face that endFace will close.
func (d *decoder) addCorner(index float64) error {
	if index < 0 || index > math.MaxInt32 || index != float64(int32(index)) {
		return broken("face %d, counting from 0, uses a vertex that does not exist: %v", len(d.shape.FaceEnds), index)
	}
	if len(d.shape.Corners) == cap(d.shape.Corners) {
		if len(d.shape.Corners) >= 3*d.options.MaxFaces {
			return &LimitError{"faces", d.options.MaxFaces}
		}
		if err := grow(d, &d.shape.Corners, 1, 4); err != nil {
			return err
		}
	}
	d.shape.Corners = append(d.shape.Corners, uint32(index))
	return nil
}

func (d *decoder) endFace() error {
	s := d.shape
	if err := grow(d, &s.FaceEnds, 1, 4); err != nil {
		return err
	}
	s.FaceEnds = append(s.FaceEnds, uint32(len(s.Corners)))
	if d.triangles += max(1, len(s.Face(len(s.FaceEnds)-1))-2); d.triangles > d.options.MaxFaces {
		return &LimitError{"faces", d.options.MaxFaces}
	}
	return nil
}

func (d *decoder) addTriangle(corners [3]float64) error {
	for _, index := range corners {
		if err := d.addCorner(index); err != nil {
			return err
		}
	}
	return d.endFace()
}

// checkHeader is called with the length of the header so far, once for each of its lines.
func (d *decoder) checkHeader(length int) error {
	if length > d.options.MaxHeader {
		return &LimitError{"header", d.options.MaxHeader}
	}
	return d.step()
}
