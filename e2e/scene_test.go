package e2e

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

// hall returns the floor, ceiling and walls of a square room 3 m high, with Y up and in millimetres.
func hall(side float64, n int) []point {
	random, points := rand.New(rand.NewPCG(1, 1)), make([]point, n)
	for i := range points {
		size, axis := point{1000 * side, 3000, 1000 * side}, []int{0, 1, 1, 1, 2}[i%5]
		points[i] = point{size[0] * random.Float64(), size[1] * random.Float64(), size[2] * random.Float64()}
		points[i][axis] = size[axis] * float64(i%2)
	}
	return points
}

// sceneModel writes a model for scenes, with random weights.
func sceneModel(t *testing.T, size model.Size, tiling preprocess.Tiling) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rooms.safetensors")
	must(0, model.New(model.Spec{
		Size: size, Preprocess: preprocess.DefaultSettings(), Scene: &model.SceneSpec{Classes: []string{"floor", "wall", "ceiling"}, Tiling: tiling},
	}, 1).Save(path))
	return path
}

func TestScenesAndObjectsFindTheirModels(t *testing.T) {
	rooms := sceneModel(t, model.Size{Width: 24, Depth: 1, State: 2}, preprocess.Tiling{Voxel: 0.1, Side: 2, Points: 256, Centers: 16})
	room, object := binaryPLY(hall(5.5, 20_000)), binaryPLY(pebble(900, 1))
	for _, engine := range engines(t) {
		s := startServer(t, "--model", tinyModel(t), "--model", rooms, "--engine", engine, "--max-tiles", "100")
		found := s.post(t, "/v1/segment", room).ok(t)
		if found.Model != "rooms" || found.Up != "y" || found.Units != "mm" || len(found.Segments) != 20_000 || slices.Min(found.Segments) < 0 {
			t.Errorf("%.500s", found.body)
		}
		alone := startServer(t, "--model", rooms, "--engine", engine, "--threads", "1")
		if given := alone.post(t, "/v1/segment?up=y&units=mm&version="+found.ModelVersion, room).ok(t); !slices.Equal(given.Segments, found.Segments) {
			t.Error("one thread and a given layout change the answer")
		}
		for _, c := range []struct {
			query string
			file  []byte
			says  string
		}{
			{"", object, `"model":"tiny"`},
			{"category=mug", room, `"category":"mug"`},
			{"model=rooms", object, "give both up and units"},
			{"model=rooms&category=mug", room, "the model is for scenes"},
			{"version=" + found.ModelVersion, object, "other_version"},
			{"", binaryPLY(hall(12, 40_000)), "--max-tiles"},
			{"up=y&units=m", room, "check its units"},
		} {
			if got := s.post(t, "/v1/segment?"+c.query, c.file); !strings.Contains(string(got.body), c.says) {
				t.Errorf("?%s: got %.300s, want %s", c.query, got.body, c.says)
			}
		}
	}
}
