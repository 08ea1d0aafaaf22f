// Package format reads point clouds and meshes as real programs write them,
// and writes labelled PLY. It imports no other package of this project.
package format

import "iter"

// Shape is the geometry of one file. Nothing is welded, dropped or reordered.
type Shape struct {
	// Format is "ply", "pcd", "stl", "obj", "off", "npy", "las", "json", "xyz" (delimited text) or "pts" (the same after a count).
	Format string
	// Points has one entry for each point record, finite or not.
	Points [][3]float64
	// Labels has one entry for each point, if Options.Labels asked for them and the file has them.
	Labels []int32
	// Corners lists the point indices of every face, one face after another.
	Corners []uint32
	// FaceEnds[i] is where face i ends in Corners.
	FaceEnds []uint32
}

// Face returns the point indices of face i.
func (s *Shape) Face(i int) []uint32 {
	if i == 0 {
		return s.Corners[:s.FaceEnds[0]]
	}
	return s.Corners[s.FaceEnds[i-1]:s.FaceEnds[i]]
}

// Triangles yields the point indices of each face's fan: n-2 triangles for an n-gon.
func (s *Shape) Triangles() iter.Seq[[3]uint32] {
	return func(yield func([3]uint32) bool) {
		for i := range s.FaceEnds {
			face := s.Face(i)
			for k := 2; k < len(face); k++ {
				if !yield([3]uint32{face[0], face[k-1], face[k]}) {
					return
				}
			}
		}
	}
}
