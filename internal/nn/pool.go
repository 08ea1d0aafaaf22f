package nn

import "github.com/pointmsd/pointmsd/internal/kernel"

// pool recycles a graph's buffers by size. The last one freed, the likeliest to be cached, goes out first.
type pool map[int]*shelf

type shelf struct{ all, free [][]float32 }

// take returns n floats of any content.
func (p pool) take(n int) []float32 {
	s := p[n]
	if s == nil {
		s = new(shelf)
		p[n] = s
	}
	if last := len(s.free) - 1; last >= 0 {
		x := s.free[last]
		s.free = s.free[:last]
		return x
	}
	s.all = append(s.all, kernel.Allocate(n))
	return s.all[len(s.all)-1]
}

func (p pool) zeros(n int) []float32 {
	x := p.take(n)
	clear(x)
	return x
}

func (p pool) free(x []float32) { p[len(x)].free = append(p[len(x)].free, x) }

func (p pool) freeAll() {
	for _, s := range p {
		s.free = append(s.free[:0], s.all...)
	}
}
