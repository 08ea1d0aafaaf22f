package dataset

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/x448/float16"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

// shards lists a split's files of points, SPLIT-NNN.npy.
func shards(dir string, split Split) (paths []string) {
	entries, _ := os.ReadDir(dir) // openFolder reports a folder that cannot be read
	name := regexp.MustCompile(`^` + string(split) + `-\d+\.npy$`)
	for _, entry := range entries {
		if name.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// openArrays reads the layout of stacked arrays that docs/training.md describes.
func openArrays(_ context.Context, dir string, parts bool) (*Set, error) {
	classes, err := lines(dir, "classes.txt")
	if err != nil {
		return nil, err
	}
	set := &Set{Classes: classes, Samples: map[Split][]Sample{}}
	var ids partIDs
	if parts {
		if ids, err = set.readParts(dir); ids == nil {
			return nil, errors.Join(err, errors.New("part labels need parts.txt"))
		}
	}
	for _, split := range []Split{Train, Validation, Test} {
		for _, path := range shards(dir, split) {
			samples, err := readShard(path, len(classes), ids)
			if err != nil {
				return nil, err
			}
			set.Samples[split] = append(set.Samples[split], samples...)
		}
	}
	return set, set.markValidation(dir)
}

// markValidation moves to Validation the rows of train.ids.txt that val.ids.txt lists.
func (s *Set) markValidation(dir string) error {
	marked, err := lines(dir, "val.ids.txt")
	if len(marked) == 0 || len(s.Samples[Validation]) > 0 {
		return err
	}
	ids, err := lines(dir, "train.ids.txt")
	if len(ids) != len(s.Samples[Train]) {
		return errors.Join(err, fmt.Errorf("val.ids.txt needs a train.ids.txt of %d lines", len(s.Samples[Train])))
	}
	slices.Sort(marked)
	all := s.Samples[Train]
	s.Samples[Train] = nil
	for i, sample := range all {
		split := Train
		if _, found := slices.BinarySearch(marked, ids[i]); found {
			split = Validation
		}
		s.Samples[split] = append(s.Samples[split], sample)
	}
	return nil
}

func readShard(path string, classes int, ids partIDs) ([]Sample, error) {
	points, err := readArray(path)
	if err != nil {
		return nil, err
	}
	if len(points.shape) != 3 || points.shape[2] < 3 {
		return nil, fmt.Errorf("%s has shape %v, not [clouds, points, 3]", path, points.shape)
	}
	rows, count, stem := points.shape[0], points.shape[1], strings.TrimSuffix(path, ".npy")
	var labels, parts array
	if classes > 0 {
		if labels, err = readArrayOf(stem+".labels.npy", rows); err != nil {
			return nil, err
		}
	}
	if ids != nil {
		if parts, err = readArrayOf(stem+".parts.npy", rows*count); err != nil {
			return nil, err
		}
	}
	samples := make([]Sample, rows)
	for row := range samples {
		name, class := fmt.Sprintf("%s row %d", path, row), -1
		if classes > 0 {
			if class = int(labels.at(row)); class < 0 || class >= classes {
				return nil, fmt.Errorf("%s has label %d, and classes.txt has %d lines", name, class, classes)
			}
		}
		samples[row] = Sample{Name: name, Class: class, InMemory: true, Read: func(context.Context) (*format.Shape, error) {
			shape := &format.Shape{Format: "npy", Points: make([][3]float64, count)}
			for i := range shape.Points {
				first := (row*count + i) * points.shape[2]
				shape.Points[i] = [3]float64{points.at(first), points.at(first + 1), points.at(first + 2)}
			}
			if ids == nil {
				return shape, nil
			}
			for i := range count {
				shape.Labels = append(shape.Labels, int32(parts.at(row*count+i)))
			}
			return shape, localize(shape.Labels, ids[class], "parts.txt")
		}}
	}
	return samples, nil
}

// array is a NumPy array, kept as its bytes.
type array struct {
	shape []int
	size  int
	at    func(i int) float64
}

func readArrayOf(path string, size int) (array, error) {
	a, err := readArray(path)
	if err == nil && a.size != size {
		err = fmt.Errorf("%s has %d values, not %d", path, a.size, size)
	}
	return a, err
}

func readArray(path string) (array, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return array{}, err
	}
	rest := bytes.NewReader(file)
	reader, err := npy.NewReader(rest)
	if err != nil {
		return array{}, fmt.Errorf("%s: %w", path, err)
	}
	descr, data, le := reader.Header.Descr, file[len(file)-rest.Len():], binary.LittleEndian
	descr.Type = strings.Trim(descr.Type, "'")
	a := array{shape: descr.Shape, size: 1, at: map[string]func(int) float64{
		"<f2": func(i int) float64 { return float64(float16.Frombits(le.Uint16(data[2*i:])).Float32()) },
		"<f4": func(i int) float64 { return float64(math.Float32frombits(le.Uint32(data[4*i:]))) },
		"<f8": func(i int) float64 { return math.Float64frombits(le.Uint64(data[8*i:])) },
		"|u1": func(i int) float64 { return float64(data[i]) },
		"|i1": func(i int) float64 { return float64(int8(data[i])) },
		"<u2": func(i int) float64 { return float64(le.Uint16(data[2*i:])) },
		"<i2": func(i int) float64 { return float64(int16(le.Uint16(data[2*i:]))) },
		"<i4": func(i int) float64 { return float64(int32(le.Uint32(data[4*i:]))) },
		"<i8": func(i int) float64 { return float64(int64(le.Uint64(data[8*i:]))) },
	}[descr.Type]}
	if a.at == nil || descr.Fortran {
		return array{}, fmt.Errorf("%s: save it in C order, as little-endian floats or signed integers, not %s", path, descr.Type)
	}
	for _, axis := range a.shape {
		if axis < 1 || axis > len(data)/int(descr.Type[2]-'0')/a.size {
			return array{}, fmt.Errorf("%s is empty, or too short for its shape %v", path, a.shape)
		}
		a.size *= axis
	}
	return a, nil
}
