package service

import (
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
	// Units is the length unit of a scene. Objects are scaled to one size, so it means nothing for them.
	Units string
}

// Check reports what is wrong with a request before its file is read.
func (s *Service) Check(task Task, p Params) error {
	_, err := s.modelFor(task, p)
	return err
}

func (s *Service) modelFor(task Task, p Params) (*Model, error) {
	m, err := s.models.choose(task, p.Model)
	switch {
	case err != nil:
		return nil, err
	case p.Version != "" && p.Version != m.Version:
		return nil, fmt.Errorf("%w: %q is at version %s, not %.80q; load that version, or redo what was stored from it",
			ErrOtherVersion, m.Name, m.Version, p.Version)
	case task == Classify && p.TopK < 0:
		return nil, fmt.Errorf("%w: top_k must be at least 1", ErrParameter)
	case task == Segment && p.Category != "" && m.Spec.Parts.Index(p.Category) < 0:
		return nil, fmt.Errorf("%w: category %.64q is none of %s", ErrParameter, p.Category, categoryNames(m.Spec.Parts))
	}
	return m, nil
}

func categoryNames(parts *model.PartsSpec) string {
	return list(parts.Categories, func(c model.Category) string { return c.Name })
}
