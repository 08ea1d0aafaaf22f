package samples

import (
	"math"
	"testing"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

func TestSamplesAreReadable(t *testing.T) {
	for name, want := range map[string]struct {
		format string
		mesh   bool
		top    float64 // metres
	}{
		"chair.stl": {"stl", true, 0.945}, "chair.ply": {"ply", false, 0.945}, "chair.pcd": {"pcd", false, 0.945},
		"table.stl": {"stl", true, 0.755}, "airplane.stl": {"stl", true, 8}, "lamp.stl": {"stl", true, 0.55},
	} {
		data, err := FS.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		shape, err := format.Read(t.Context(), data, format.Options{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := shape.Summary()
		if got.Format != want.format || got.Triangles > 0 != want.mesh || got.ValidPoints != got.Points || math.Abs(got.Max[2]-want.top) > 0.001 {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
