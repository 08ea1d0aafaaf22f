package api

import (
	"net/http"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/service"
)

type modelList struct {
	Models []modelCard `json:"models"`
	Limits limits      `json:"limits"`
}

type modelCard struct {
	Name          string           `json:"name"`
	Version       string           `json:"version"`
	Tasks         []service.Task   `json:"tasks"`
	Classes       []string         `json:"classes,omitempty"`
	Categories    []model.Category `json:"categories,omitempty"`
	SceneClasses  []string         `json:"scene_classes,omitempty"`
	EmbeddingSize int              `json:"embedding_size"`
	Terms         string           `json:"terms"`
	service.Runtime
}

// limits are named after their flags. Sizes are in bytes and times in seconds.
type limits struct {
	MaxBody      int64   `json:"max_body"`
	MaxPoints    int     `json:"max_points"`
	MaxFaces     int     `json:"max_faces"`
	MaxHeader    int     `json:"max_header"`
	MaxTiles     int     `json:"max_tiles"`
	Memory       int64   `json:"memory"`
	Threads      int     `json:"threads"`
	MemoryWait   float64 `json:"memory_wait"`
	Deadline     float64 `json:"deadline"`
	StallTimeout float64 `json:"stall_timeout"`
}

func (s *Server) models(w *response, r *http.Request) error {
	if _, err := s.query(r, nil); err != nil {
		return err
	}
	l := s.service.Limits()
	list := modelList{Limits: limits{
		MaxBody: l.MaxBody, MaxPoints: l.MaxPoints, MaxFaces: l.MaxFaces, MaxHeader: l.MaxHeader, MaxTiles: l.MaxTiles,
		Memory: s.config.Budget, Threads: l.Threads,
		MemoryWait: l.MemoryWait.Seconds(), Deadline: s.config.Deadline.Seconds(), StallTimeout: s.config.Stall.Seconds(),
	}}
	for _, m := range s.service.Models() {
		card := modelCard{
			Name: m.Name, Version: m.Version, Tasks: m.Tasks(), EmbeddingSize: m.Spec.EmbeddingSize(),
			Terms: m.Spec.Terms, Runtime: m.Runtime,
		}
		if m.Spec.Classify != nil {
			card.Classes = m.Spec.Classify.Classes
		}
		if m.Spec.Parts != nil {
			card.Categories = m.Spec.Parts.Categories
		}
		if m.Spec.Scene != nil {
			card.SceneClasses = m.Spec.Scene.Classes
		}
		list.Models = append(list.Models, card)
	}
	return writeJSON(w, w.Header(), list)
}
