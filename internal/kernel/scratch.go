package kernel

// Scratch is working memory that one goroutine reuses from call to call. The zero value is ready.
type Scratch struct {
	memory []float32
	used   int
}

// Take returns n floats of any content, on a cache line's boundary. They are the caller's until Reset.
func (s *Scratch) Take(n int) []float32 {
	size := roundUp(n, lanes)
	if s.used+size > len(s.memory) {
		// The runtime aligns an allocation of over 32 KB to a page.
		s.memory = make([]float32, max(2*(s.used+size), 16<<10))
	}
	s.used += size
	return s.memory[s.used-size:][:n:n]
}

// Zeros is Take, cleared.
func (s *Scratch) Zeros(n int) []float32 {
	x := s.Take(n)
	clear(x)
	return x
}

// Reset frees all that was taken.
func (s *Scratch) Reset() { s.used = 0 }

// release frees what was taken since used had the given value.
func (s *Scratch) release(used int) { s.used = used }

func ceilDiv(n, size int) int { return (n + size - 1) / size }
func roundUp(n, size int) int { return ceilDiv(n, size) * size }
