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
	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/ort"
	"github.com/pointmsd/pointmsd/model"
)

// Runtime says how networks run. [Load] settles each automatic choice for each model.
type Runtime struct {
	Engine    EngineName       `json:"engine"`
	Device    Device           `json:"device"`
	Precision kernel.Precision `json:"precision"`
}

// EngineName says what runs the networks.
type EngineName string

// Device says where they run.
type Device string

// AutoEngine is ONNX Runtime where its library is present, and the Go engine elsewhere.
// AutoPrecision is the fastest that is known to suit the model.
const (
	AutoEngine  EngineName = "auto"
	ONNXRuntime EngineName = "onnxruntime"
	GoEngine    EngineName = "go"

	CPU  Device = "cpu"
	CUDA Device = "cuda"

	AutoPrecision kernel.Precision = "auto"
)

// Load loads each source, or the built-in models if there is none. A source is [NAME=]MODEL,
// where MODEL is a built-in name, a .safetensors file or an exported .onnx file.
func Load(sources []string, runtime Runtime) (Models, error) {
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
		m := &Model{Name: name, Runtime: runtime}
		if err := m.load(path); err != nil {
			return nil, errors.Join(fmt.Errorf("model %s: %w", name, err), models.Close())
		}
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

// settle chooses the engine. What only ONNX Runtime can do, it does in float32.
func (r *Runtime) settle(exported bool) error {
	reason := "--device cuda"
	switch {
	case exported:
		reason = "an .onnx model"
	case r.Device != CUDA:
		return r.settleOnCPU()
	}
	if r.Engine == GoEngine {
		return fmt.Errorf("%s needs ONNX Runtime: drop --engine go", reason)
	}
	if r.Precision != AutoPrecision && r.Precision != kernel.FP32 {
		return fmt.Errorf("%s runs in fp32: drop --precision", reason)
	}
	if err := ort.Load(); err != nil {
		return fmt.Errorf("%s needs ONNX Runtime: %w", reason, err)
	}
	r.Engine, r.Precision = ONNXRuntime, kernel.FP32
	return nil
}

func (r *Runtime) settleOnCPU() error {
	if r.Precision != AutoPrecision && !slices.Contains(kernel.Native(), r.Precision) {
		return fmt.Errorf("this CPU has no instructions for --precision %s, only for %v", r.Precision, kernel.Native())
	}
	if r.Engine == GoEngine {
		return nil
	}
	err := ort.Load()
	if r.Engine == AutoEngine && errors.Is(err, ort.ErrUnavailable) {
		r.Engine = GoEngine
		return nil
	}
	r.Engine = ONNXRuntime
	return err
}

func (m *Model) load(path string) error {
	exported := strings.EqualFold(filepath.Ext(path), ".onnx")
	if err := m.Runtime.settle(exported); err != nil {
		return err
	}
	if exported {
		return m.open(os.ReadFile(path))
	}
	weights, err := model.Open(path)
	if err != nil {
		return err
	}
	if m.Runtime.Precision == AutoPrecision {
		m.Runtime.Precision = weights.Spec.Fastest()
	}
	if m.Runtime.Engine == GoEngine {
		m.Version, m.Spec, m.Engine = weights.Version(), weights.Spec, model.NewEngine(weights, m.Runtime.Precision)
		return nil
	}
	// ONNX Runtime has float32 products for more CPUs than we do. With AVX-512 ours are faster.
	var options export.Options
	if m.Runtime.Precision != kernel.FP32 || m.Runtime.Device != CUDA && strings.HasPrefix(kernel.InstructionSet(), "avx512") {
		options.Products = m.Runtime.Precision
	}
	return m.open(export.ONNX(weights, options))
}

// open starts ONNX Runtime on a graph, unless getting that failed.
func (m *Model) open(graph []byte, err error) error {
	if err != nil {
		return err
	}
	if m.Spec, m.Version, err = export.ReadMetadata(graph); err != nil {
		return err
	}
	releaseHeap() // the copies that led to the graph would otherwise stand beside ONNX Runtime's own
	open := ort.Open
	if m.Runtime.Device == CUDA {
		open = ort.OpenCUDA
	}
	m.Engine, err = open(graph, m.Spec)
	return err
}
