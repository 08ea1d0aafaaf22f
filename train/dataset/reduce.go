package dataset

import (
	"context"
	"slices"

	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
)

// ReduceObject reads a sample and keeps an even choice of twice settings.Points points,
// with a known up turned to +Z. So memory does not grow with the size of the files.
func (s Sample) ReduceObject(ctx context.Context, up preprocess.Up, settings preprocess.Settings) (Sample, error) {
	shape, err := s.Read(ctx)
	if err != nil {
		return s, err
	}
	settings.Points *= 2
	object, err := preprocess.NewObject(ctx, shape, up, settings)
	if err != nil {
		return s, err
	}
	points := object.Points
	if repeat := slices.Index(points[1:], points[0]); repeat >= 0 {
		points = points[:repeat+1]
	}
	return s.holding(points, object.Labels(shape.Labels)), nil
}

// ReduceScene reads a sample and keeps one point a voxel, in metres with +Z up.
func (s Sample) ReduceScene(ctx context.Context, up preprocess.Up, metres float64, tiling preprocess.Tiling) (Sample, error) {
	shape, err := s.Read(ctx)
	if err != nil {
		return s, err
	}
	scene, err := preprocess.NewScene(ctx, shape, up, metres, tiling, nil)
	if err != nil {
		return s, err
	}
	return s.holding(scene.Points, scene.Labels(shape.Labels)), nil
}

func (s Sample) holding(points []preprocess.Point, labels []int32) Sample {
	s.InMemory, s.Read = true, func(context.Context) (*format.Shape, error) {
		shape := &format.Shape{Points: make([][3]float64, len(points)), Labels: slices.Clone(labels[:min(len(labels), len(points))])}
		for i, p := range points {
			shape.Points[i] = [3]float64{float64(p[0]), float64(p[1]), float64(p[2])}
		}
		return shape, nil
	}
	return s
}
