package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

type inspectCmd struct {
	File string `arg:"" help:"A point cloud or a mesh."`
}

func (c *inspectCmd) Run(ctx context.Context) error {
	shape, err := format.ReadFile(ctx, c.File, format.Options{})
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	return json.NewEncoder(os.Stdout).Encode(shape.Summary())
}
