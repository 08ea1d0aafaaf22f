package format

import (
	"encoding/csv"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// TestCorpus reads files from real programs, and compares them with the answers stored beside them.
func TestCorpus(t *testing.T) {
	root := os.Getenv("POINTMSD_TESTDATA")
	if root == "" {
		t.Skip("POINTMSD_TESTDATA is not set")
	}
	dir := filepath.Join(root, "formats")
	order := readTSV(t, filepath.Join(dir, "order.tsv"))
	for _, row := range readTSV(t, filepath.Join(dir, "expected.tsv")) {
		t.Run(row[0], func(t *testing.T) {
			shape, err := ReadFile(t.Context(), filepath.Join(dir, row[0]), Options{})
			if row[2] == "error" || row[1] == "laz" {
				if !errors.Is(err, ErrBroken) && !errors.Is(err, ErrUnsupported) {
					t.Fatalf("got %v, want a refusal", err)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			tolerance := 2e-7
			if strings.Contains(row[11], "f64") {
				tolerance = 1e-11
			}
			sum := shape.Summary()
			if sum.Format != row[1] {
				t.Errorf("format %s, want %s", sum.Format, row[1])
			}
			near(t, []float64{float64(sum.Points), float64(sum.ValidPoints), float64(sum.Triangles)}, row[2:5], 0)
			near(t, append(sum.Min, sum.Max...), row[5:11], tolerance)
			for _, record := range order {
				if i, err := strconv.Atoi(record[1]); err == nil && record[0] == row[0] {
					near(t, shape.Points[i][:], record[2:5], tolerance)
				}
			}
		})
	}
}

func near(t *testing.T, got []float64, want []string, tolerance float64) {
	t.Helper()
	if len(got) == 0 && want[0] == "-" {
		return
	}
	for i, text := range want {
		v, err := strconv.ParseFloat(text, 64)
		if err != nil {
			t.Fatal(err)
		}
		if !same(got[i], v) && !(math.Abs(got[i]-v) <= tolerance*math.Abs(v)+1e-12) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

func readTSV(t *testing.T, path string) [][]string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	r := csv.NewReader(strings.NewReader(string(text)))
	r.Comma = '\t'
	rows, err := r.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}
