//go:build slow

package e2e

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/x448/float16"
)

// TestAccuracy posts ModelNet40's test set. CLOUDS=N stops after that many, and MODEL names another model.
func TestAccuracy(t *testing.T) {
	if os.Getenv("POINTMSD_TESTDATA") == "" {
		t.Fatal("set POINTMSD_TESTDATA to the folder that holds data/modelnet40")
	}
	read := func(name string) []byte {
		return must(os.ReadFile(filepath.Join(os.Getenv("POINTMSD_TESTDATA"), "data", "modelnet40", name)))
	}
	classes := strings.Fields(string(read("classes.txt")))
	var labels []int16
	must(0, npy.Read(bytes.NewReader(read("test-000.labels.npy")), &labels))
	// The clouds are float16 [n, size, 3], and end the file.
	halves := read("test-000.npy")
	size := must(npy.NewReader(bytes.NewReader(halves))).Header.Descr.Shape[1]
	halves = halves[len(halves)-len(labels)*size*6:]
	count := min(len(labels), must(strconv.Atoi(cmp.Or(os.Getenv("CLOUDS"), strconv.Itoa(len(labels))))))

	s := startServer(t, "--model", cmp.Or(os.Getenv("MODEL"), "objects"))
	var next, right atomic.Int64
	t.Run("callers", func(t *testing.T) {
		for range runtime.GOMAXPROCS(0) {
			t.Run("", func(t *testing.T) {
				t.Parallel()
				for i := int(next.Add(1) - 1); i < count; i = int(next.Add(1) - 1) {
					points := make([]point, size)
					for k := range 3 * size {
						at := halves[6*size*i+2*k:]
						points[k/3][k%3] = float64(float16.Frombits(uint16(at[0]) | uint16(at[1])<<8).Float32())
					}
					if s.post(t, "/v1/classify?up=z", binaryPLY(points)).Label == classes[labels[i]] {
						right.Add(1)
					}
				}
			})
		}
	})
	accuracy := 100 * float64(right.Load()) / float64(count)
	t.Logf("ModelNet40 test set over HTTP, up=z: %d of %d right, %.2f%%", right.Load(), count, accuracy)
	if accuracy < 80 {
		t.Error("want at least 80%")
	}
}
