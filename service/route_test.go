package service

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

// box is a closed box of the given height, which geometry alone takes for a room if that is 2 to 5.
func box(height float64) string {
	var text strings.Builder
	for i := range 900 {
		u, v := float64(i%30)/29, float64(i/30)/29
		for _, side := range []float64{0, 1} {
			for _, p := range [][3]float64{{side, u, v}, {u, side, v}, {u, v, side}} {
				fmt.Fprintln(&text, 1+p[0]*height*1.1, p[1]*height*1.3, p[2]*height)
			}
		}
	}
	return text.String()
}

func TestRouting(t *testing.T) {
	const chair, other, room, surely = 0, 1, 2, 3
	settings, tiling := preprocess.DefaultSettings(), preprocess.Tiling{Voxel: 0.1, Side: 2, Points: 128, Centers: 4}
	rooms := &Model{
		Name: "rooms", Version: "r", Engine: constant{Scene: make([]float32, 2*tiling.Points)},
		Spec: model.Spec{Preprocess: settings, Scene: &model.SceneSpec{Classes: []string{"floor", "wall"}, Tiling: tiling}},
	}
	seeing := func(what int) *Model {
		out := constant{Classes: []float32{1, 0}, Categories: make([]float32, 2), Parts: make([]float32, settings.Points)}
		out.Categories[min(what, other)], out.Embedding = 1, []float32{[]float32{-9, -9, -1, 9}[what]}
		return &Model{Name: "objects", Version: "o", Engine: out, Spec: model.Spec{
			Preprocess: settings, Classify: &model.ClassifySpec{Classes: []string{"a", "b"}},
			Parts: &model.PartsSpec{Categories: []model.Category{{Name: "chair", Parts: []string{"all"}}}, Other: true, Centers: 128},
			Rooms: &model.RoomsSpec{Weights: []float32{1}},
		}}
	}
	for name, c := range map[string]struct {
		models   Models
		task     Task
		params   Params
		height   float64
		answerer string
		err      error
	}{
		"a room":                     {Models{seeing(room), rooms}, Segment, Params{}, 3, "rooms", nil},
		"a room, at its version":     {Models{seeing(room), rooms}, Segment, Params{Version: "r"}, 3, "rooms", nil},
		"a room, at another version": {Models{seeing(room), rooms}, Segment, Params{Version: "o"}, 3, "", ErrOtherVersion},
		"a room of no known height":  {Models{seeing(surely), rooms}, Segment, Params{}, 1, "", preprocess.ErrNoLayout},
		"a small box like a room":    {Models{seeing(room), rooms}, Segment, Params{}, 1, "", ErrNoCategory},
		"a faint room in inches":     {Models{seeing(room), rooms}, Segment, Params{}, 120, "", ErrNoCategory},
		"that box's label":           {Models{seeing(room), rooms}, Classify, Params{}, 1, "objects", nil},
		"a room, and no model":       {Models{seeing(room)}, Segment, Params{}, 3, "", ErrNoCategory},
		"a room with a category":     {Models{seeing(room), rooms}, Segment, Params{Category: "chair"}, 3, "objects", nil},
		"a chair as large as a room": {Models{seeing(chair), rooms}, Segment, Params{Units: "m"}, 3, "objects", nil},
		"a chair, at rooms' version": {Models{seeing(chair), rooms}, Segment, Params{Version: "r"}, 3, "", ErrOtherVersion},
		"a box as large as a room":   {Models{seeing(other), rooms}, Segment, Params{}, 3, "", ErrNoCategory},
		"that box with units":        {Models{seeing(other), rooms}, Segment, Params{Units: "m"}, 3, "rooms", nil},
		"scenes first":               {Models{rooms, seeing(chair)}, Segment, Params{}, 3, "rooms", nil},
		"scenes first, and small":    {Models{rooms, seeing(chair)}, Segment, Params{}, 1, "objects", nil},
		"a room's label":             {Models{seeing(room), rooms}, Classify, Params{}, 3, "", ErrRoom},
		"a room's label, insisting":  {Models{seeing(room), rooms}, Classify, Params{Model: "objects"}, 3, "objects", nil},
		"a box's label":              {Models{seeing(other), rooms}, Classify, Params{}, 3, "objects", nil},
	} {
		t.Run(name, func(t *testing.T) {
			s, file := New(c.models, Limits{}), box(c.height)
			cloud, err := s.Receive(t.Context(), strings.NewReader(file), int64(len(file)))
			if err != nil {
				t.Fatal(err)
			}
			defer cloud.Close()
			var answer Answer
			if c.task == Classify {
				var got *Classification
				if got, err = s.Classify(t.Context(), cloud, c.params); err == nil {
					answer = got.Answer
				}
			} else {
				var got *Segmentation
				if got, err = s.Segment(t.Context(), cloud, c.params); err == nil {
					answer = got.Answer
				}
			}
			if answer.Model != c.answerer || !errors.Is(err, c.err) {
				t.Errorf("got an answer from %q and the error %v, want %q and %v", answer.Model, err, c.answerer, c.err)
			}
		})
	}
}
