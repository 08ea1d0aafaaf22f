package dataset

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

// annotations is the folder in which S3DIS keeps a room's objects, each as CLASS_N.txt.
const annotations = "Annotations"

// OpenScenes indexes a folder of labelled clouds, or of rooms as S3DIS lays them out.
func OpenScenes(ctx context.Context, dir string) (*Set, error) {
	set, err := openScenes(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return set, nil
}

func openScenes(ctx context.Context, dir string) (*Set, error) {
	files, err := walk(dir, file{split: Train})
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("no point-cloud files")
	}
	set := &Set{Samples: map[Split][]Sample{}}
	if set.Classes, err = lines(dir, "classes.txt"); err != nil {
		return nil, err
	}
	objects := slices.DeleteFunc(slices.Clone(files), func(f file) bool { return filepath.Base(filepath.Dir(f.path)) != annotations })
	if len(objects) > 0 {
		set.addRooms(objects)
	} else if err := set.addClouds(ctx, files); err != nil {
		return nil, err
	}
	return set, set.splitByLists(dir)
}

// addClouds takes each file as a scene whose labels are lines of classes.txt or, without it, name themselves.
func (s *Set) addClouds(ctx context.Context, files []file) error {
	var ids []int32
	for i := range s.Classes {
		ids = append(ids, int32(i))
	}
	if ids == nil {
		for _, f := range files {
			shape, err := readLabelled(ctx, f.path)
			if err != nil {
				return fmt.Errorf("%s: %w", f.path, err)
			}
			ids = distinct(append(shape.Labels, ids...))
		}
		s.Classes = numbered(ids)
	}
	for _, f := range files {
		s.Samples[f.split] = append(s.Samples[f.split], Sample{Name: f.path, Class: -1, Read: func(ctx context.Context) (*format.Shape, error) {
			shape, err := readLabelled(ctx, f.path)
			if err != nil {
				return nil, err
			}
			return shape, localize(shape.Labels, ids, "classes.txt")
		}})
	}
	return nil
}

// addRooms joins each room's objects. A name that is no class, such as S3DIS's stairs, counts as clutter.
func (s *Set) addRooms(objects []file) {
	if s.Classes == nil {
		s.Classes = strings.Fields("ceiling floor wall beam column window door table chair sofa bookcase board clutter")
	}
	for len(objects) > 0 {
		folder := filepath.Dir(objects[0].path)
		end := slices.IndexFunc(objects, func(f file) bool { return filepath.Dir(f.path) != folder })
		if end < 0 {
			end = len(objects)
		}
		own, split := objects[:end], objects[0].split
		objects = objects[end:]
		s.Samples[split] = append(s.Samples[split], Sample{Name: filepath.Dir(folder), Class: -1, Read: func(ctx context.Context) (*format.Shape, error) {
			return s.readRoom(ctx, own)
		}})
	}
}

func (s *Set) readRoom(ctx context.Context, objects []file) (*format.Shape, error) {
	room := &format.Shape{Format: "xyz"}
	for _, f := range objects {
		shape, err := format.ReadFile(ctx, f.path, format.Options{})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Base(f.path), err)
		}
		name, _, _ := strings.Cut(filepath.Base(f.path), "_")
		class := slices.Index(s.Classes, name)
		if class < 0 {
			class = slices.Index(s.Classes, "clutter")
		}
		room.Points = append(room.Points, shape.Points...)
		room.Labels = append(room.Labels, slices.Repeat([]int32{int32(class)}, len(shape.Points))...)
	}
	return room, nil
}

// splitByLists applies test.rooms.txt, val.rooms.txt and train.rooms.txt, whose lines name rooms or
// folders of rooms. A room in no list is for training, unless there is a train.rooms.txt.
func (s *Set) splitByLists(dir string) error {
	rest := s.Samples[Train]
	s.Samples[Train] = nil
	for _, split := range []Split{Test, Validation, Train} {
		list := string(split) + ".rooms.txt"
		names, err := lines(dir, list)
		if err != nil {
			return err
		}
		if split == Train && names == nil {
			s.Samples[Train] = rest
		}
		for _, name := range names {
			path, before := filepath.Join(dir, name), len(rest)
			rest = slices.DeleteFunc(rest, func(room Sample) bool {
				listed := room.Name == path || strings.TrimSuffix(room.Name, filepath.Ext(room.Name)) == path ||
					strings.HasPrefix(room.Name, path+string(filepath.Separator))
				if listed {
					s.Samples[split] = append(s.Samples[split], room)
				}
				return listed
			})
			if len(rest) == before {
				return fmt.Errorf("%s names %q, which is no room here, or is listed twice", list, name)
			}
		}
	}
	return nil
}
