package format

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
)

// randomCloud has six decimals, as most exporters print.
func randomCloud(n int) *Shape {
	random := rand.New(rand.NewPCG(1, 2))
	s := &Shape{Points: make([][3]float64, n)}
	for i := range s.Points {
		for axis := range 3 {
			s.Points[i][axis] = math.Round(random.NormFloat64()*1e6) / 1e6
		}
	}
	return s
}

func (e encoding) cloud(n int) []byte {
	if e.soup {
		return e.encode(soup(randomCloud(n).Points))
	}
	return e.encode(randomCloud(n))
}

// allocated returns the bytes that f allocates, garbage included.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func BenchmarkRead(b *testing.B) {
	for _, e := range encodings() {
		for _, n := range []int{1e3, 1e5, 1e6, 1e7} {
			b.Run(fmt.Sprintf("%s/%d", e.name, n), func(b *testing.B) {
				data := e.cloud(n)
				b.SetBytes(int64(len(data)))
				total := allocated(func() {
					for b.Loop() {
						if _, err := Read(b.Context(), data, Options{}); err != nil {
							b.Fatal(err)
						}
					}
				})
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/point")
				b.ReportMetric(float64(total)/float64(b.N*n), "B/point")
			})
		}
	}
}

func BenchmarkWritePLY(b *testing.B) {
	s := randomCloud(1e6)
	labels := make([]int32, len(s.Points))
	for b.Loop() {
		if err := WritePLY(io.Discard, s, labels, nil, nil); err != nil {
			b.Fatal(err)
		}
	}
}
