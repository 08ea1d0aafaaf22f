package service

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/internal/ort"
	"github.com/pointmsd/pointmsd/model"
)

// Task is one thing that a model can do.
type Task string

// The tasks.
const (
	Classify Task = "classify"
	Segment  Task = "segment"
	Embed    Task = "embed"
)

// EngineName says what runs the networks.
type EngineName string

// The engines. AutoEngine is ONNX Runtime where its library is present, and the Go engine elsewhere.
const (
	AutoEngine  EngineName = "auto"
	ONNXRuntime EngineName = "onnxruntime"
	GoEngine    EngineName = "go"
)

// Model is a loaded model.
type Model struct {
	Name       string
	Version    string
	Spec       model.Spec
	Engine     model.Engine
	EngineName EngineName
	Precision  string
}

// Tasks lists what the model can do.
func (m *Model) Tasks() []Task {
	var tasks []Task
	if m.Spec.Classify != nil {
		tasks = append(tasks, Classify)
	}
	if m.Spec.Parts != nil {
		tasks = append(tasks, Segment)
	}
	return append(tasks, Embed)
}

// Models is a list of models. The first that can do a task is the default for it.
type Models []*Model

// Load loads each source, or the built-in models if there is none. A source is [NAME=]MODEL,
// where MODEL is a built-in name, a .safetensors file or an exported .onnx file.
func Load(sources []string, engine EngineName) (Models, error) {
	if len(sources) == 0 {
		sources = model.Builtins()
	}
	if len(sources) == 0 {
		return nil, errors.New("this build has no built-in model: give one with --model")
	}
	var models Models
	for _, source := range sources {
		name, path := splitSource(source)
		if models.named(name) != nil {
			return nil, errors.Join(fmt.Errorf("two models are named %q: tell them apart with --model NAME=FILE", name), models.Close())
		}
		m, err := load(path, engine)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("model %s: %w", name, err), models.Close())
		}
		m.Name, m.Precision = name, "fp32"
		models = append(models, m)
	}
	return models, nil
}

// splitSource names a model after its file, or after its folder for a run's model.safetensors.
func splitSource(source string) (name, path string) {
	named := regexp.MustCompile(`^([\w.-]+)=(.+)$`).FindStringSubmatch(source)
	if _, err := os.Stat(source); err != nil && named != nil {
		return named[1], named[2]
	}
	name = strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
	if folder := filepath.Base(filepath.Dir(source)); name == "model" && strings.Trim(folder, "./") != "" {
		name = folder
	}
	return name, source
}

func load(path string, engine EngineName) (*Model, error) {
	if strings.EqualFold(filepath.Ext(path), ".onnx") {
		return loadONNX(path, engine)
	}
	m, err := model.Open(path)
	if err != nil {
		return nil, err
	}
	if engine != GoEngine {
		err = ort.Load()
	}
	if engine == GoEngine || engine == AutoEngine && errors.Is(err, ort.ErrUnavailable) {
		return &Model{Version: m.Version(), Spec: m.Spec, Engine: model.NewEngine(m), EngineName: GoEngine}, nil
	}
	if err != nil {
		return nil, err
	}
	graph, err := export.ONNX(m, export.Options{})
	if err != nil {
		return nil, err
	}
	return openONNX(graph)
}

func loadONNX(path string, engine EngineName) (*Model, error) {
	if engine == GoEngine {
		return nil, errors.New("an .onnx model needs ONNX Runtime: drop --engine go, or give the .safetensors file")
	}
	if err := ort.Load(); err != nil {
		return nil, fmt.Errorf("an .onnx model needs ONNX Runtime: %w", err)
	}
	graph, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return openONNX(graph)
}

func openONNX(graph []byte) (*Model, error) {
	spec, version, err := export.ReadMetadata(graph)
	if err != nil {
		return nil, err
	}
	releaseHeap() // the copies that led to the graph would otherwise stand beside ONNX Runtime's own
	engine, err := ort.Open(graph, spec)
	if err != nil {
		return nil, err
	}
	return &Model{Version: version, Spec: spec, Engine: engine, EngineName: ONNXRuntime}, nil
}

// Close frees the engines.
func (models Models) Close() error {
	var err error
	for _, m := range models {
		err = errors.Join(err, m.Engine.Close())
	}
	return err
}

func (models Models) named(name string) *Model {
	if i := slices.IndexFunc(models, func(m *Model) bool { return m.Name == name }); i >= 0 {
		return models[i]
	}
	return nil
}

// choose returns the named model, or the task's default if the name is empty.
func (models Models) choose(task Task, name string) (*Model, error) {
	able := func(m *Model) bool { return slices.Contains(m.Tasks(), task) }
	if name == "" {
		if i := slices.IndexFunc(models, able); i >= 0 {
			return models[i], nil
		}
		return nil, fmt.Errorf("%w: no loaded model can %s; load one with --model", ErrUnknownModel, task)
	}
	m := models.named(name)
	if m == nil {
		return nil, fmt.Errorf("%w: %.64q is not loaded; choose from %s", ErrUnknownModel, name,
			list(models, func(m *Model) string { return m.Name }))
	}
	if !able(m) {
		return nil, fmt.Errorf("%w: model %q cannot %s; it can %s", ErrParameter, name, task,
			list(m.Tasks(), func(t Task) string { return string(t) }))
	}
	return m, nil
}

func list[T any](items []T, name func(T) string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return strings.Join(names, ", ")
}
