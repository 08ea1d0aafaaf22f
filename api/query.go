package api

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/service"
)

// parameter is a query parameter: a validator rule for its text, and that rule in words.
type parameter struct{ name, rule, want string }

func parameters(task service.Task) []parameter {
	shared := []parameter{
		{"model", "required", "a name from /v1/models"},
		{"version", "required", "a model_version"},
		{"up", "required", "an axis or a vector"},
	}
	switch task {
	case service.Classify:
		return append(shared, parameter{"top_k", "number,max=9,startsnotwith=0", "a whole number from 1"})
	case service.Segment:
		return append(shared,
			parameter{"category", "required", "a category from /v1/models"},
			parameter{"units", "oneof=m cm mm ft in", "m, cm, mm, ft or in"},
			parameter{"output", "oneof=json ply", "json or ply"})
	default:
		return shared
	}
}

// query returns the request's query if each parameter is allowed, valid and given once.
func (s *Server) query(r *http.Request, allowed []parameter) (url.Values, error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", service.ErrParameter, err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(allowed, func(p parameter) bool { return p.name == name })
		switch {
		case i < 0:
			var names []string
			for _, p := range allowed {
				names = append(names, p.name)
			}
			return nil, fmt.Errorf("%w: %.64q is unknown; %s takes %s", service.ErrParameter, name, r.URL.Path, cmp.Or(strings.Join(names, ", "), "none"))
		case len(values[name]) > 1:
			return nil, fmt.Errorf("%w: %s is given more than once", service.ErrParameter, name)
		case s.validate.Var(values.Get(name), allowed[i].rule) != nil:
			return nil, fmt.Errorf("%w: %s must be %s, not %.64q", service.ErrParameter, name, allowed[i].want, values.Get(name))
		}
	}
	return values, nil
}

// params reads and checks a task's parameters, so that a bad one is refused before the upload.
func (s *Server) params(r *http.Request, task service.Task) (service.Params, error) {
	values, err := s.query(r, parameters(task))
	if err != nil {
		return service.Params{}, err
	}
	p := service.Params{Model: values.Get("model"), Version: values.Get("version"), Category: values.Get("category"), Units: values.Get("units")}
	p.TopK, _ = strconv.Atoi(values.Get("top_k")) // valid, or absent and so zero
	if p.Up, err = preprocess.ParseUp(values.Get("up")); err != nil {
		return service.Params{}, fmt.Errorf("%w: %w", service.ErrParameter, err)
	}
	return p, s.service.Check(task, p)
}
