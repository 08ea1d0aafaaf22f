package batch

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/pointmsd/pointmsd/service"
)

// labelledSuffix follows the input's whole name, so that chair.stl and chair.ply get a file each.
const labelledSuffix = ".labelled.ply"

// written is a segmentation, with the file that holds its labels if its line does not.
type written struct {
	Out string `json:"out,omitempty"`
	*service.Segmentation
}

// Segment labels the points of each file. Unless dir is empty, the labels go to a PLY for each file, below dir.
func (b *Batch) Segment(ctx context.Context, dir string) error {
	realDir := resolve(dir)
	files, err := b.find(service.Segment, func(real string) bool {
		return dir != "" && strings.HasSuffix(real, labelledSuffix) && within(realDir, real)
	})
	if err != nil {
		return err
	}
	target := func(f file) string { return filepath.Join(dir, f.name+labelledSuffix) }
	var targets []string
	for i := 0; i < len(files) && dir != ""; i++ {
		targets = append(targets, target(files[i]))
	}
	if err := spareInputs(files, targets...); err != nil {
		return err
	}
	return run(ctx, b, files, func(ctx context.Context, f file, cloud *service.Cloud) (written, []float32, error) {
		s, err := b.Service.Segment(ctx, cloud, b.Params)
		if err != nil || dir == "" {
			return written{Segmentation: s}, nil, err
		}
		if err := writePLY(target(f), s); err != nil {
			return written{}, nil, outputError{err}
		}
		s.Segments, s.FaceSegments = nil, nil
		return written{target(f), s}, nil, nil
	}, nil)
}

func writePLY(path string, s *service.Segmentation) error {
	pending, err := create(path)
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if err := s.WritePLY(pending); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}
