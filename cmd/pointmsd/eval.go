package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/train"
)

type evalCmd struct {
	Model      string           `required:"" placeholder:"MODEL" help:"A .safetensors file, or the name of a built-in model."`
	Evaluation train.Evaluation `embed:""`
	JSON       bool             `help:"Print JSON, with the confusion matrix."`
	Threads    int              `placeholder:"N" help:"Cores to use (default: all)."`
}

func (c *evalCmd) Run(ctx context.Context) error {
	m, err := model.Open(c.Model)
	if err != nil {
		return err
	}
	result, err := train.Evaluate(ctx, m, c.Evaluation, coresOr(c.Threads))
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	printResult(result)
	return nil
}

func printResult(result *train.Result) {
	fmt.Println(result.Title())
	for _, figure := range result.Figures() {
		fmt.Printf("  %-26s %.4f\n", figure.Name, figure.Value)
	}
}

// coresOr returns threads, or the number of cores if it is not positive.
func coresOr(threads int) int {
	if threads > 0 {
		return threads
	}
	return runtime.GOMAXPROCS(0)
}
