package service

import (
	"context"
	"io"

	"github.com/pointmsd/pointmsd/internal/telemetry"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
)

// Segmentation gives a class to each point record and face record of a file.
type Segmentation struct {
	Answer
	// An object has a category, and a scene its up and units.
	Category      string        `json:"category,omitzero"`
	CategoryScore *float32      `json:"category_score,omitzero"`
	Up            preprocess.Up `json:"up,omitzero"`
	Units         string        `json:"units,omitzero"`
	// Segments and FaceSegments index Classes, or are -1. Unlabelled counts the -1 in Segments.
	Classes      []string `json:"classes"`
	Unlabelled   int      `json:"unlabelled"`
	Segments     []int32  `json:"segments,omitempty"`
	FaceSegments []int32  `json:"face_segments,omitempty"`

	shape *format.Shape
}

// Segment labels the parts of an object, or the points of a scene.
func (s *Service) Segment(ctx context.Context, c *Cloud, p Params) (*Segmentation, error) {
	return run(ctx, s, Segment, c, p, (*job).segment)
}

// WritePLY writes the input's points and faces with their labels and a colour for each class.
func (s *Segmentation) WritePLY(w io.Writer) error {
	return format.WritePLY(w, s.shape, s.Segments, s.FaceSegments, s.Classes)
}

// carry makes the answer from a label for each record.
func (j *job) carry(ctx context.Context, classes []string, label func(context.Context) (records, faces []int32, err error)) (*Segmentation, error) {
	defer telemetry.Stage(ctx, "carry")()
	if err := j.cloud.lease.grow(ctx, 4*int64(len(j.shape.Points)+len(j.shape.FaceEnds))); err != nil {
		return nil, err
	}
	segments, faceSegments, err := label(ctx)
	if err != nil {
		return nil, err
	}
	s := &Segmentation{Answer: j.answer, Classes: classes, Segments: segments, FaceSegments: faceSegments, shape: j.shape}
	for _, segment := range segments {
		if segment < 0 {
			s.Unlabelled++
		}
	}
	return s, nil
}
