package train

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
)

func TestRoomsAreToldFromObjects(t *testing.T) {
	s := supervisedSettings(tinyCommon(objectFolder(t, 40, 300)), Parts)
	s.Rooms, s.Epochs = roomFolder(t, 3, 3000), 1
	m, _ := trained(t, s, quietly(t.TempDir()))
	engine := model.NewEngine(m, kernel.FP32)
	score := func(path string) float32 {
		shape, err := format.ReadFile(t.Context(), path, format.Options{})
		check(t, err)
		object, err := preprocess.NewObject(t.Context(), shape, upZ(), m.Spec.Preprocess)
		check(t, err)
		out, err := engine.Run(t.Context(), m.Spec.ObjectInput(object))
		check(t, err)
		return m.Spec.Rooms.LogOdds(out.Embedding)
	}
	room, rod := score(filepath.Join(roomFolder(t, 4, 2500), "3.ply")), score(filepath.Join(objectFolder(t, 1, 250), "rod", "2.ply"))
	if !(room > 0 && rod < 0) {
		t.Errorf("the log-odds are %v for a room, and %v for a rod", room, rod)
	}
}

func TestSingleViewHidesWhatLiesBehind(t *testing.T) {
	// A floor, and under its middle a cellar.
	rng, r := rand.New(rand.NewPCG(1, 1)), room{Scene: new(preprocess.Scene)}
	for i := range 60_000 {
		p, label := preprocess.Point{6 * rng.Float32(), 6 * rng.Float32(), 0}, int32(i%4/3)
		if label == 1 {
			p = preprocess.Point{2 + p[0]/3, 2 + p[1]/3, -0.5}
		}
		r.Points, r.labels = append(r.Points, p), append(r.labels, label)
	}
	var seen [2]int
	for range 20 {
		for _, label := range r.singleView(6, rng).Labels {
			seen[label]++
		}
	}
	if seen[0] < 20*5000 || seen[1] > seen[0]/50 {
		t.Errorf("the views hold %d points of the floor, and %d of the cellar", seen[0], seen[1])
	}
}
