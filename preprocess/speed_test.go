package preprocess

import (
	"fmt"
	"testing"
)

// BenchmarkObject times all that lies between a decoded cloud and the network.
func BenchmarkObject(b *testing.B) {
	for _, n := range []int{1024, 10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			shape, settings := dome(n), DefaultSettings()
			for b.Loop() {
				o, err := NewObject(b.Context(), shape, Up{}, settings)
				if err != nil {
					b.Fatal(err)
				}
				Tokenize(o.Points, settings.Centers, settings.Neighbors)
			}
		})
	}
}
