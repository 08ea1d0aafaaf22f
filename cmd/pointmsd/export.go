package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/model"
)

type exportCmd struct {
	Model    string `required:"" placeholder:"MODEL" help:"A .safetensors file, or the name of a built-in model."`
	Out      string `required:"" placeholder:"FILE.onnx" help:"The file to write."`
	Portable bool   `help:"Use standard operators only, for any ONNX runtime. The default is faster, and runs only in pointmsd."`
}

// Validate also keeps a slip of the keyboard from overwriting the weights.
func (c *exportCmd) Validate() error {
	if c.Out != "" && !strings.EqualFold(filepath.Ext(c.Out), ".onnx") {
		return fmt.Errorf("--out must end in .onnx, and %q does not", c.Out)
	}
	return nil
}

func (c *exportCmd) Run() error {
	m, err := model.Open(c.Model)
	if err != nil {
		return err
	}
	onnx, err := export.ONNX(m, export.Options{Portable: c.Portable})
	if err != nil {
		return err
	}
	if err := maybe.WriteFile(c.Out, onnx, 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %w", c.Out, err)
	}
	return nil
}
