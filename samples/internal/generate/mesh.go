package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hschendel/stl"
	"gonum.org/v1/gonum/spatial/r3"
)

type mesh []r3.Triangle

// ring is a closed outline.
type ring []r3.Vec

func at(x, y, z float64) r3.Vec { return r3.Vec{X: x, Y: y, Z: z} }

// rounded keeps a tenth of a millimetre, which hides the last bits in which CPUs differ.
func rounded(p r3.Vec) stl.Vec3 {
	round := func(v float64) float32 { return float32(int(math.Round(v*1e4+1e-6))) / 1e4 }
	return stl.Vec3{round(p.X), round(p.Y), round(p.Z)}
}

// oval has n corners around a centre, with the half-axes u and v.
func oval(center, u, v r3.Vec, n int) ring {
	r := make(ring, n)
	for i := range r {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		r[i] = r3.Add(center, r3.Add(r3.Scale(cos, u), r3.Scale(sin, v)))
	}
	return r
}

// plank is a rectangle around a centre, with the half-sides u and v.
func plank(center, u, v r3.Vec) ring { return oval(center, r3.Add(u, v), r3.Sub(v, u), 4) }

// disc is a level circle.
func disc(center r3.Vec, radius float64, n int) ring {
	return oval(center, at(radius, 0, 0), at(0, radius, 0), n)
}

// sleeve joins rings that have equally many corners. They follow one another along u × v, so faces look outward.
func sleeve(rings ...ring) (m mesh) {
	for k := 1; k < len(rings); k++ {
		a, b := rings[k-1], rings[k]
		for i := range a {
			j := (i + 1) % len(a)
			m = append(m, r3.Triangle{a[i], a[j], b[j]}, r3.Triangle{a[i], b[j], b[i]})
		}
	}
	return m
}

// solid is a sleeve with both ends closed.
func solid(rings ...ring) mesh {
	m, first, last := sleeve(rings...), rings[0], rings[len(rings)-1]
	for i := 2; i < len(first); i++ {
		m = append(m, r3.Triangle{first[0], first[i], first[i-1]}, r3.Triangle{last[0], last[i-1], last[i]})
	}
	return m
}

// box spans two opposite corners, the lower first.
func box(low, high r3.Vec) mesh {
	half := r3.Scale(0.5, r3.Sub(high, low))
	face := func(z float64) ring {
		return plank(at(low.X+half.X, low.Y+half.Y, z), at(half.X, 0, 0), at(0, half.Y, 0))
	}
	return solid(face(low.Z), face(high.Z))
}

// paired joins the parts with their mirror images in the plane x = 0.
func paired(parts ...mesh) mesh {
	m := slices.Concat(parts...)
	mirror := func(p r3.Vec) r3.Vec { return at(-p.X, p.Y, p.Z) }
	for _, t := range m {
		m = append(m, r3.Triangle{mirror(t[0]), mirror(t[2]), mirror(t[1])})
	}
	return m
}

// scatter draws n points uniformly from the surface.
func (m mesh) scatter(n int) []r3.Vec {
	sums, total := make([]float64, len(m)), 0.0
	for i, t := range m {
		total += t.Area()
		sums[i] = total
	}
	random := rand.New(rand.NewPCG(1, 1))
	points := make([]r3.Vec, n)
	for i := range points {
		index, _ := slices.BinarySearch(sums, random.Float64()*total)
		t, u, v := m[index], random.Float64(), random.Float64()
		if u+v > 1 {
			u, v = 1-u, 1-v
		}
		points[i] = r3.Add(t[0], r3.Add(r3.Scale(u, r3.Sub(t[1], t[0])), r3.Scale(v, r3.Sub(t[2], t[0]))))
	}
	return points
}
