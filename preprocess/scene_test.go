package preprocess

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

// office is 3.4 m by 2.6 m, and 2.9 m high, so that any axis could be its height. Its labels count its surfaces.
func office(furnished bool) *format.Shape {
	surfaces := []struct{ low, size vector }{
		{vector{0, 0, 0}, vector{3.4, 2.6, 0}}, {vector{0, 0, 2.9}, vector{3.4, 2.6, 0}},
		{vector{0, 0, 0}, vector{3.4, 0, 2.9}}, {vector{0, 2.6, 0}, vector{3.4, 0, 2.9}},
		{vector{0, 0, 0}, vector{0, 2.6, 2.9}}, {vector{3.4, 0, 0}, vector{0, 2.6, 2.9}},
		{vector{0.5, 0.5, 0.75}, vector{2.4, 1.6, 0}},
	}
	shape, rng := new(format.Shape), rand.New(rand.NewPCG(1, 1))
	for label, s := range surfaces[:6+oneIf(furnished)] {
		for range int(500 * (s.size[0]*s.size[1] + s.size[1]*s.size[2] + s.size[0]*s.size[2])) {
			p := s.low.plus(vector{s.size[0] * rng.Float64(), s.size[1] * rng.Float64(), s.size[2] * rng.Float64()})
			shape.Points, shape.Labels = append(shape.Points, p), append(shape.Labels, int32(label))
		}
	}
	return shape
}

func yUp() rotation { return rotation{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}} }

func checkLayout(t *testing.T, name string, shape *format.Shape, given, want Layout) {
	t.Helper()
	got, err := FindLayout(t.Context(), shape, given)
	if err != nil || got.Units != want.Units || vector(got.Up).dot(vector(want.Up)) < 0.9995 {
		t.Errorf("%s: got %v, want %v (%v)", name, got, want, err)
	}
}

func TestFindLayout(t *testing.T) {
	tilt, z, y := anyRotation(rand.New(rand.NewPCG(1, 1))), Up{0, 0, 1}, Up{0, 1, 0}
	for name, c := range map[string]struct {
		shape       *format.Shape
		given, want Layout
	}{
		"as built":        {office(true), Layout{}, Layout{z, "m"}},
		"Y up, in mm":     {placed(office(true), yUp(), 1000), Layout{}, Layout{y, "mm"}},
		"tilted, in feet": {placed(office(true), tilt, 1/0.3048), Layout{}, Layout{Up{tilt[0][2], tilt[1][2], tilt[2][2]}, "ft"}},
		"bare":            {placed(office(false), yUp(), 100), Layout{}, Layout{z, "cm"}},
		"bare and turned": {placed(placed(office(false), heading(0.5), 1), yUp(), 1/0.0254), Layout{}, Layout{y, "in"}},
		"up given":        {office(true), Layout{Up: y}, Layout{y, "m"}},
		"both given":      {dome(100), Layout{y, "ft"}, Layout{y, "ft"}},
	} {
		checkLayout(t, name, c.shape, c.given, c.want)
	}
	for name, shape := range map[string]*format.Shape{"a dome": dome(3000), "a doll's house": placed(office(true), heading(0), 0.1)} {
		if got, err := FindLayout(t.Context(), shape, Layout{}); !errors.Is(err, ErrNoLayout) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestFindLayoutOfAStorey(t *testing.T) {
	storey, room := new(format.Shape), office(true).Points
	for i := range 16 * 20 {
		for k := i % 16; k < len(room); k += 16 {
			storey.Points = append(storey.Points, vector(room[k]).plus(vector{3.6 * float64(i/20), 2.8 * float64(i%20), 0}))
		}
	}
	checkLayout(t, "a storey", placed(storey, yUp(), 1000), Layout{}, Layout{Up{0, 1, 0}, "mm"})
}

func TestFindLayoutOfRealRooms(t *testing.T) {
	rooms, _ := filepath.Glob(filepath.Join(os.Getenv("POINTMSD_TESTDATA"), "data", "s3dis", "Area_6", "*.ply"))
	if len(rooms) == 0 {
		t.Skip("POINTMSD_TESTDATA holds no S3DIS rooms")
	}
	for i, path := range rooms {
		room, err := format.ReadFile(t.Context(), path, format.Options{})
		if err != nil {
			t.Fatal(err)
		}
		checkLayout(t, path, room, Layout{}, Layout{Up{0, 0, 1}, "m"})
		turned := placed(room, heading(0.1+float64(i)/30), 1)
		checkLayout(t, fmt.Sprint(path, " turned, Y up"), placed(turned, yUp(), 1000), Layout{}, Layout{Up{0, 1, 0}, "mm"})
	}
}

// segment answers each tile with the true labels.
func segment(t *testing.T, shape *format.Shape, up Up, metres float64) (labels []int32, tiles int) {
	t.Helper()
	scene, err := NewScene(t.Context(), shape, up, metres, DefaultTiling(), nil)
	if err != nil {
		t.Fatal(err)
	}
	votes, truths := scene.NewVotes(7), scene.Labels(shape.Labels)
	for _, middle := range scene.Middles() {
		tile := scene.Tile(middle, 0)
		logits := make([]float32, 7*len(tile.Points))
		for k, member := range tile.Members {
			logits[7*k+int(truths[member])] = 1
		}
		votes.Add(tile, logits)
	}
	if labels, _, err = votes.Carry(t.Context()); err != nil {
		t.Fatal(err)
	}
	return labels, len(scene.Middles())
}

func TestTilesLabelEveryRecordAndStraysCostNone(t *testing.T) {
	_, clean := segment(t, office(true), Up{0, 0, 1}, 1)
	shape := placed(office(true), yUp(), 1000)
	shape.Points, shape.Labels = append(shape.Points, [3]float64{1e7, 0, 0}, [3]float64{math.Inf(1)}), append(shape.Labels, 0, 0)
	labels, tiles := segment(t, shape, Up{0, 1, 0}, 0.001)
	right := 0
	for i, label := range labels {
		right += oneIf(label == shape.Labels[i])
	}
	if unlabelled := slices.Index(labels, -1); right < len(labels)*97/100 || unlabelled != len(labels)-1 || tiles != clean {
		t.Errorf("%d of %d are right, the first -1 is at %d, and there are %d tiles for %d", right, len(labels), unlabelled, tiles, clean)
	}
}

func TestASceneAsksBeforeItGrows(t *testing.T) {
	refused, asked := errors.New("full"), 0
	_, err := NewScene(t.Context(), office(true), Up{0, 0, 1}, 1, DefaultTiling(), func(voxels int) error {
		if asked += voxels; asked > voxelsAtOnce {
			return refused
		}
		return nil
	})
	if !errors.Is(err, refused) {
		t.Errorf("got %v after asking for %d voxels", err, asked)
	}
}
