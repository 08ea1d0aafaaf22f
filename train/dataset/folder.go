package dataset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

// file is a shape file, with what its path says about it.
type file struct {
	path    string
	split   Split
	folders []string // those above it, but for the one that names the split
}

// walk lists the shape files under dir, following links. It passes over hidden files and the lists that describe a set.
func walk(dir string, above file) ([]file, error) {
	const deepest = 16
	splits := map[string]Split{"train": Train, "training": Train, "val": Validation, "valid": Validation, "validation": Validation, "test": Test, "testing": Test}
	entries, err := os.ReadDir(dir)
	if err != nil || len(above.folders) > deepest {
		return nil, errors.Join(err, fmt.Errorf("cannot list the shapes in %s", dir))
	}
	var files []file
	for _, entry := range entries {
		f, name := above, strings.ToLower(entry.Name())
		f.path = filepath.Join(dir, entry.Name())
		if strings.HasPrefix(name, ".") || name == "__macosx" || isDescription(name) {
			continue
		}
		if info, err := os.Stat(f.path); err != nil || !info.IsDir() {
			if format.IsShapeName(name) {
				files = append(files, f)
			}
			continue
		}
		if split, ok := splits[name]; ok {
			f.split = split
		} else {
			f.folders = append(slices.Clone(f.folders), entry.Name())
		}
		below, err := walk(f.path, f)
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return files, nil
}

func isDescription(name string) bool {
	return slices.ContainsFunc([]string{"classes.txt", "parts.txt", "readme.txt", "license.txt", ".rooms.txt", ".ids.txt"},
		func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// openFolder reads CLASS/*, SPLIT/CLASS/* and CLASS/SPLIT/*. A file in no class's folder has no label.
func openFolder(ctx context.Context, dir string, parts bool) (*Set, error) {
	files, err := walk(dir, file{split: Train})
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("no point-cloud or mesh files")
	}
	set := &Set{Samples: map[Split][]Sample{}}
	for _, f := range files {
		set.Classes = append(set.Classes, f.folders[:min(len(f.folders), 1)]...)
	}
	slices.Sort(set.Classes)
	set.Classes = slices.Compact(set.Classes)
	classOf := func(f file) int {
		if len(f.folders) == 0 {
			return -1
		}
		return slices.Index(set.Classes, f.folders[0])
	}
	var ids partIDs
	if parts {
		if ids, err = set.findParts(ctx, dir, files, classOf); err != nil {
			return nil, err
		}
	}
	for _, f := range files {
		class := classOf(f)
		read := func(ctx context.Context) (*format.Shape, error) {
			if !parts {
				return format.ReadFile(ctx, f.path, format.Options{})
			}
			shape, err := readLabelled(ctx, f.path)
			if err != nil {
				return nil, err
			}
			return shape, localize(shape.Labels, ids[class], "parts.txt")
		}
		set.Samples[f.split] = append(set.Samples[f.split], Sample{Name: f.path, Class: class, Read: read})
	}
	return set, nil
}

// findParts takes each category's parts from parts.txt or, named by number, from the labels in its files.
func (s *Set) findParts(ctx context.Context, dir string, files []file, classOf func(file) int) (partIDs, error) {
	if i := slices.IndexFunc(files, func(f file) bool { return classOf(f) < 0 }); i >= 0 {
		return nil, fmt.Errorf("%s is in no category's folder", files[i].path)
	}
	if ids, err := s.readParts(dir); ids != nil || err != nil {
		return ids, err
	}
	ids := s.emptyCategories()
	for _, f := range files {
		shape, err := readLabelled(ctx, f.path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.path, err)
		}
		ids[classOf(f)] = distinct(append(shape.Labels, ids[classOf(f)]...))
	}
	for class := range ids {
		s.Categories[class].Parts = numbered(ids[class])
	}
	return ids, nil
}

// readLabelled reads a file's points and labels. Labels belong to points, so any faces are left out.
func readLabelled(ctx context.Context, path string) (*format.Shape, error) {
	shape, err := format.ReadFile(ctx, path, format.Options{Labels: true})
	if err != nil {
		return nil, err
	}
	if len(shape.Labels) == 0 {
		return nil, errors.New("its points have no property named label")
	}
	shape.Corners, shape.FaceEnds = nil, nil
	return shape, nil
}

// distinct sorts the labels that occur, without the negative ones.
func distinct(labels []int32) []int32 {
	seen := map[int32]bool{}
	for _, label := range labels {
		if label >= 0 {
			seen[label] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

func numbered(ids []int32) (names []string) {
	for _, id := range ids {
		names = append(names, strconv.Itoa(int(id)))
	}
	return names
}
