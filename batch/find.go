package batch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pointmsd/pointmsd/preprocess/format"
	"github.com/pointmsd/pointmsd/service"
)

var errNoShapes = errors.New("no point cloud or mesh was found in the given paths")

// file is one input.
type file struct {
	path string // as the user would write it
	name string // below the deepest folder that holds every given path
	real string // absolute, with links resolved
	// doubtful marks a file in a folder whose name says little. It is passed over if its format is unknown.
	doubtful bool
	err      error // a *fs.PathError, if it could not be listed
}

// finder lists files, each path once.
type finder struct {
	root     string
	isOutput func(real string) bool
	files    []file
	seen     map[string]bool // names of files, and real paths of folders
}

// find checks the parameters, and lists the files of every shard. Inside folders it passes over
// those for which isOutput, if not nil, is true: an earlier run's results are no input.
func (b *Batch) find(task service.Task, isOutput func(real string) bool) ([]file, error) {
	if err := b.Service.Check(task, b.Params); err != nil {
		return nil, err
	}
	f := finder{isOutput: isOutput, seen: map[string]bool{}}
	absolute := make([]string, len(b.Paths))
	for i, path := range b.Paths {
		var err error
		if absolute[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
		if f.root == "" {
			f.root = absolute[i]
		}
		for !within(f.root, absolute[i]) || !isFolder(f.root) {
			f.root = filepath.Dir(f.root)
		}
	}
	for i, path := range b.Paths {
		name, err := filepath.Rel(f.root, absolute[i])
		if err != nil {
			return nil, err
		}
		if found := (file{path: path, name: name, real: resolve(path)}); isFolder(path) {
			f.walk(found)
		} else {
			f.add(found)
		}
	}
	if len(f.files) == 0 {
		return nil, errNoShapes
	}
	return f.files, nil
}

func (f *finder) add(found file) {
	if !f.seen[found.name] {
		f.seen[found.name] = true
		f.files = append(f.files, found)
	}
}

// walk follows links, and enters each folder once.
func (f *finder) walk(folder file) {
	if f.seen[folder.real] {
		return
	}
	f.seen[folder.real] = true
	entries, err := os.ReadDir(folder.path)
	if folder.err = err; err != nil {
		f.add(folder)
	}
	for _, entry := range entries {
		base, kind := entry.Name(), entry.Type()
		if strings.HasPrefix(base, ".") {
			continue
		}
		found := file{path: filepath.Join(folder.path, base), name: filepath.Join(folder.name, base), real: filepath.Join(folder.real, base)}
		if kind == fs.ModeSymlink {
			found.real, kind = resolve(found.path), 0 // a dangling link fails when it is opened
			if info, err := os.Stat(found.path); err == nil {
				kind = info.Mode().Type()
			}
		}
		base = strings.TrimSuffix(strings.ToLower(base), ".gz")
		found.doubtful = slices.Contains([]string{"", ".txt", ".csv", ".tsv", ".asc", ".json"}, filepath.Ext(base))
		switch {
		case kind.IsDir():
			f.walk(found)
		case kind.IsRegular() && (found.doubtful || format.IsShapeName(base)) && (f.isOutput == nil || !f.isOutput(found.real)):
			f.add(found)
		}
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func within(folder, path string) bool {
	name, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(name)
}

// resolve returns the absolute path without links. For a path that does not exist, it keeps them.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	return path
}

// printable quotes a path that would break a line or steer a terminal.
func printable(path string) string {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(path)
	}
	return path
}
