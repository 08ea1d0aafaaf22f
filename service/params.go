package service

import (
	"cmp"
	"fmt"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

// Params are a request's options. The zero value of each is its default.
type Params struct {
	// Model names a loaded model.
	Model string
	// Version, if given, must be that model's.
	Version string
	Up      preprocess.Up
	// TopK is the number of labels that Classify lists.
	TopK int
	// Category is the part category for Segment; without it the model predicts one.
	Category string
	// Units is the length unit of a scene. Objects are scaled to one size, and need none.
	Units string
}

// Check reports what is wrong with a request before its file is read.
func (s *Service) Check(task Task, p Params) error {
	_, err := s.modelFor(task, p)
	return err
}

func (s *Service) modelFor(task Task, p Params) (*Model, error) {
	m, err := s.models.choose(task, p.Model)
	if err != nil {
		return nil, err
	}
	if task == Classify && p.TopK < 0 {
		return nil, fmt.Errorf("%w: top_k must be at least 1", ErrParameter)
	}
	if task == Segment {
		forParts, forScenes := s.models.segmenters(p)
		switch m = cmp.Or(forParts, forScenes); {
		case m == nil:
			return nil, fmt.Errorf("%w: category is for the parts of objects, and the model is for scenes", ErrParameter)
		case p.Category != "" && m.Spec.Parts.Index(p.Category) < 0:
			return nil, fmt.Errorf("%w: category %.64q is none of %s", ErrParameter, p.Category, categoryNames(m.Spec.Parts))
		case forScenes != nil && forScenes.Version == p.Version:
			m = forScenes // which of the two answers is known only with the file
		}
	}
	return m, m.checkVersion(p.Version)
}

func categoryNames(parts *model.PartsSpec) string {
	return list(parts.Categories, func(c model.Category) string { return c.Name })
}
