package service

import (
	"context"
	"io"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

// Segmentation gives a class to each point record and face record of a file.
type Segmentation struct {
	Answer
	Category      string  `json:"category,omitzero"`
	CategoryScore float32 `json:"category_score"`
	// Segments and FaceSegments index Classes, or are -1. Unlabelled counts the -1 in Segments.
	Classes      []string `json:"classes"`
	Unlabelled   int      `json:"unlabelled"`
	Segments     []int32  `json:"segments,omitempty"`
	FaceSegments []int32  `json:"face_segments,omitempty"`

	shape *format.Shape
}

// Segment labels the parts of an object.
func (s *Service) Segment(ctx context.Context, c *Cloud, p Params) (*Segmentation, error) {
	return run(ctx, s, Segment, c, p, (*job).segmentObject)
}

// WritePLY writes the input's points and faces with their labels and a colour for each class.
func (s *Segmentation) WritePLY(w io.Writer) error {
	return format.WritePLY(w, s.shape, s.Segments, s.FaceSegments, s.Classes)
}

func (j *job) segmentation(classes []string, segments, faceSegments []int32) *Segmentation {
	s := &Segmentation{Answer: j.answer, Classes: classes, Segments: segments, FaceSegments: faceSegments, shape: j.shape}
	for _, segment := range segments {
		if segment < 0 {
			s.Unlabelled++
		}
	}
	return s
}
