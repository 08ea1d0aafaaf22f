// Package dataset reads training data as users lay it out. It imports model and preprocess.
package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess/format"
)

// Split names a part of a data set.
type Split string

// The splits.
const (
	Train      Split = "train"
	Validation Split = "val"
	Test       Split = "test"
)

// Set is an index of one folder's samples. Opening it reads no shape file.
type Set struct {
	// Classes names the objects' classes, or a scene's point labels. It is empty for unlabelled data.
	Classes []string
	// Categories has the parts of each class. It is empty unless points are labelled.
	Categories []model.Category
	Samples    map[Split][]Sample
}

// Sample is one object or scene.
type Sample struct {
	Name string
	// Class indexes Set.Classes, or is -1.
	Class int
	// Read returns the whole shape. Its Labels, if any, index its category's parts
	// or a scene's classes; -1 is no label.
	Read func(ctx context.Context) (*format.Shape, error)
	// InMemory is set when Read is cheap and the shape small.
	InMemory bool
}

// OpenObjects indexes a folder of objects. With parts, their points must be labelled.
func OpenObjects(ctx context.Context, dir string, parts bool) (*Set, error) {
	open := openFolder
	if len(shards(dir, Train))+len(shards(dir, Test)) > 0 {
		open = openArrays
	}
	set, err := open(ctx, dir, parts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return set, nil
}

// Carve moves a share of each class from Train to Validation, unless the set has a validation split.
// A class of one sample keeps it.
func (s *Set) Carve(share float64, seed uint64) {
	if len(s.Samples[Validation]) == 0 {
		s.Samples[Validation], s.Samples[Train] = pick(s.Samples[Train], seed, func(n int) int {
			return min(int(math.Ceil(share*float64(n))), n-1)
		})
	}
}

// Thin keeps a share of each class's training samples, and at least one.
func (s *Set) Thin(share float64, seed uint64) {
	s.Samples[Train], _ = pick(s.Samples[Train], seed, func(n int) int { return int(math.Ceil(share * float64(n))) })
}

// pick draws count(n) from each class of n samples.
func pick(samples []Sample, seed uint64, count func(n int) int) (picked, rest []Sample) {
	sizes, taken := map[int]int{}, map[int]int{}
	for _, s := range samples {
		sizes[s.Class]++
	}
	for _, i := range rand.New(rand.NewPCG(seed, 1)).Perm(len(samples)) {
		if s := samples[i]; taken[s.Class] < count(sizes[s.Class]) {
			taken[s.Class]++
			picked = append(picked, s)
		} else {
			rest = append(rest, s)
		}
	}
	return picked, rest
}

// lines reads a list of names, one a line. A missing file is an empty list.
func lines(dir, name string) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" {
			names = append(names, line)
		}
	}
	return names, err
}
