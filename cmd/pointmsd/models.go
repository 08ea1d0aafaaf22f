package main

import (
	"errors"
	"runtime"

	"github.com/pointmsd/pointmsd/service"
)

// modelFlags say which models run, and on what. The server and the batch commands share them.
type modelFlags struct {
	Model     []string           `env:"POINTMSD_MODEL" placeholder:"[NAME=]MODEL" help:"A .safetensors or .onnx file, or a built-in name, to load in place of the built-in models. May repeat; the first is the default for its tasks."`
	Engine    service.EngineName `env:"POINTMSD_ENGINE" enum:"auto,onnxruntime,go" default:"auto" help:"What runs the network: ${enum}. auto takes ONNX Runtime if its library is found."`
	Device    string             `env:"POINTMSD_DEVICE" enum:"cpu,cuda" default:"cpu" help:"Where the network runs: ${enum}. This build has no CUDA support."`
	Precision string             `env:"POINTMSD_PRECISION" enum:"auto,fp32" default:"auto" help:"The network's arithmetic: ${enum}. auto is fp32."`
	Threads   uint16             `env:"POINTMSD_THREADS" placeholder:"N" help:"Cores to use, one cloud on each (default: all that the machine or container has)."`
}

// load loads the models, and holds the process to the cores that were asked for.
func (f *modelFlags) load() (service.Models, error) {
	if f.Device == "cuda" {
		return nil, errors.New("this build has no CUDA support: use --device cpu")
	}
	runtime.GOMAXPROCS(int(f.Threads)) // zero changes nothing
	return service.Load(f.Model, f.Engine)
}

// threads is the number of clouds to work on at once.
func (f *modelFlags) threads() int {
	if f.Threads == 0 {
		return runtime.GOMAXPROCS(0)
	}
	return int(f.Threads)
}
