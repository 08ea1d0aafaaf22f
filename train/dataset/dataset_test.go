package dataset

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pointmsd/pointmsd/preprocess"
)

const cloud = "0 0 1\n0 1 0\n"

func labelled(labels ...int) string {
	text := fmt.Sprintf("ply\nformat ascii 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty float z\nproperty int label\nend_header\n", len(labels))
	for i, label := range labels {
		text += fmt.Sprintln(i, 1, 2, label)
	}
	return text
}

func npyFile[T float32 | int16 | uint8](kind, shape string, values ...T) string {
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", kind, shape))
	data, _ := binary.Append([]byte("\x93NUMPY\x01\x00\x76\x00"+header), binary.LittleEndian, values)
	return string(data)
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// describe lists a set's classes, parts and samples, or says what went wrong.
func describe(t *testing.T, set *Set, err error) string {
	t.Helper()
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprint(set.Classes, set.Categories)
	for _, split := range []Split{Train, Validation, Test} {
		for _, sample := range set.Samples[split] {
			shape, err := sample.Read(t.Context())
			if err != nil {
				return err.Error()
			}
			text += fmt.Sprintf(", %s %d %v", split, sample.Class, shape.Labels)
		}
	}
	return text + "."
}

func TestLayouts(t *testing.T) {
	points := npyFile[float32]("<f4", "2, 2, 3", 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 1)
	for name, c := range map[string]struct {
		task  string
		files map[string]string
		want  string
	}{
		"class folders": {"", map[string]string{"b/1.xyz": cloud, "a/deep/2.CSV": cloud, "a/.hidden.xyz": "", "a/photo.jpg": "", "__MACOSX/a/3.xyz": "", "README.txt": ""},
			"[a b] [], train 0 [], train 1 []."},
		"split, then class": {"", map[string]string{"Train/a/1.xyz": cloud, "validation/b/2.xyz": cloud, "test/a/3.xyz": cloud},
			"[a b] [], train 0 [], val 1 [], test 0 []."},
		"ModelNet": {"", map[string]string{"a/train/1.off": "OFF3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n", "b/test/2.xyz": cloud},
			"[a b] [], train 0 [], test 1 []."},
		"unlabelled": {"", map[string]string{"1.xyz": cloud}, "[] [], train -1 []."},
		"named parts": {"parts", map[string]string{"mug/1.ply": labelled(7, 5, -1), "parts.txt": "\ufeff5 mug body\r\n7 mug the handle\r\n"},
			"[mug] [{mug [body the handle]}], train 0 [1 0 -1]."},
		"numbered parts":   {"parts", map[string]string{"mug/1.ply": labelled(7, 5), "mug/2.ply": labelled(2)}, "[mug] [{mug [2 5 7]}], train 0 [2 1], train 0 [0]."},
		"an unlisted part": {"parts", map[string]string{"mug/1.ply": labelled(6), "parts.txt": "5 mug body\n"}, "label 6, which parts.txt does not give it"},
		"no labels":        {"parts", map[string]string{"mug/1.xyz": cloud}, "1.xyz: its points have no property named label"},
		"arrays": {"parts", map[string]string{
			"classes.txt": "a\nb\n", "parts.txt": "0 a x\n1 b y\n2 b z\n", "train.ids.txt": "p\nq\n", "val.ids.txt": "p\n",
			"train-000.npy": points, "train-000.labels.npy": npyFile[int16]("<i2", "2,", 1, 0), "train-000.parts.npy": npyFile[uint8]("|u1", "2, 2", 2, 1, 0, 0),
		}, "[a b] [{a [x]} {b [y z]}], train 0 [0 0], val 1 [1 0]."},
		"a cut array": {"", map[string]string{"train-000.npy": points[:len(points)-1]}, "too short for its shape"},
		"labelled scenes": {"scene", map[string]string{"classes.txt": "floor\nwall\n", "a/1.ply": labelled(1, 0), "a/2.ply": labelled(0), "test.rooms.txt": "a/2\n"},
			"[floor wall] [], train -1 [1 0], test -1 [0]."},
		"S3DIS": {"scene", map[string]string{
			"Area_1/hall/Annotations/floor_1.txt": "0 0 1 9 9 9\n", "Area_1/hall/Annotations/stairs_1.txt": "0 0 1 9 9 9\n", "Area_1/hall/hall.txt": cloud,
			"Area_5/office/Annotations/wall_2.txt": cloud, "test.rooms.txt": "Area_5\n",
		}, "clutter] [], train -1 [1 12], test -1 [2 2]."},
		"a misspelt room": {"scene", map[string]string{"1.ply": labelled(0, 1), "test.rooms.txt": "one\n"}, `names "one", which is no room here`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folder(t, c.files)
			set, err := OpenObjects(t.Context(), dir, c.task == "parts")
			if c.task == "scene" {
				set, err = OpenScenes(t.Context(), dir)
			}
			if got := describe(t, set, err); !strings.Contains(got, c.want) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestCarveFollowsItsSeedAndKeepsEachClass(t *testing.T) {
	carved := func(seed uint64) (names []string) {
		set := &Set{Samples: map[Split][]Sample{Train: {{Name: "lone", Class: 2}}}}
		for i := range 60 {
			set.Samples[Train] = append(set.Samples[Train], Sample{Name: fmt.Sprint(i%3/2, "/", i), Class: i % 3 / 2})
		}
		set.Carve(0.1, seed)
		for _, s := range set.Samples[Validation] {
			names = append(names, s.Name)
		}
		if text := strings.Join(names, " "); len(set.Samples[Train]) != 55 || strings.Count(text, "0/") != 4 || strings.Count(text, "1/") != 2 {
			t.Errorf("set aside %s", text)
		}
		return names
	}
	if first := carved(1); !slices.Equal(first, carved(1)) || slices.Equal(first, carved(2)) {
		t.Error("the seed does not decide the choice")
	}
}

func TestALargeFileIsKeptSmall(t *testing.T) {
	var text strings.Builder
	for i := range 50_000 {
		fmt.Fprintln(&text, i%250, i/250, i%7)
	}
	set, err := OpenObjects(t.Context(), folder(t, map[string]string{"a/1.xyz": text.String()}), false)
	if err != nil {
		t.Fatal(err)
	}
	sample, err := set.Samples[Train][0].ReduceObject(t.Context(), preprocess.Up{}, preprocess.DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	if shape, err := sample.Read(t.Context()); err != nil || len(shape.Points) != 2048 {
		t.Errorf("%d points are kept (%v)", len(shape.Points), err)
	}
}
