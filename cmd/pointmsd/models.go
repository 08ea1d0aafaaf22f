package main

import (
	"cmp"
	"runtime"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/ort"
	"github.com/pointmsd/pointmsd/service"
)

// modelFlags say which models run, and on what. The server and the batch commands share them.
type modelFlags struct {
	Model     []string           `env:"POINTMSD_MODEL" placeholder:"[NAME=]MODEL" help:"A .safetensors or .onnx file, or a built-in name, to load in place of the built-in models. May repeat; the first is the default for its tasks."`
	Engine    service.EngineName `env:"POINTMSD_ENGINE" enum:"auto,onnxruntime,go" default:"auto" help:"What runs the network: ${enum}. auto takes ONNX Runtime if its library is found."`
	Device    service.Device     `env:"POINTMSD_DEVICE" enum:"cpu,cuda" default:"cpu" help:"Where the network runs: ${enum}. cuda needs a CUDA build of ONNX Runtime."`
	Precision kernel.Precision   `env:"POINTMSD_PRECISION" enum:"auto,fp32,bf16,int8" default:"auto" help:"The network's arithmetic: ${enum}. auto is the fastest in which the model was measured to give the answers of fp32."`
	Threads   uint16             `env:"POINTMSD_THREADS" placeholder:"N" help:"Cores to use, one cloud on each (default: all that the machine or container has)."`
}

// load loads the models, and holds the process to the cores that were asked for.
func (f *modelFlags) load() (service.Models, error) {
	runtime.GOMAXPROCS(int(f.Threads)) // zero changes nothing
	return service.Load(f.Model, service.Runtime{Engine: f.Engine, Device: f.Device, Precision: f.Precision})
}

// threads is the number of clouds to work on at once.
func (f *modelFlags) threads() int {
	cores := cmp.Or(int(f.Threads), runtime.GOMAXPROCS(0))
	if f.Device == service.CUDA {
		return cores + 2*ort.Batch // one batch runs while the next gathers, and neither holds a core
	}
	return cores
}
