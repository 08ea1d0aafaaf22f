// Package train fits Point-MSD models: by self-distillation without labels, and for classes,
// parts and scenes. It also evaluates them. It imports model, preprocess and its own subpackages.
package train

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-playground/validator/v10"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

// Task is what a model learns from one data set.
type Task string

// The tasks. Embed needs no labels: it is what pre-training learns.
const (
	Classify Task = "classify"
	Parts    Task = "parts"
	Scene    Task = "scene"
	Embed    Task = "embed"
)

// Settings is all that decides a run's weights, with exactly one of Supervision and Pretraining.
type Settings struct {
	Common
	*Supervision
	*Pretraining
}

// Common holds the settings of every run. The tags make them flags; a zero means the recipe's value.
type Common struct {
	Data       []string      `json:"data" validate:"min=1" required:"" sep:"none" placeholder:"DIR" help:"A data set; see docs/training.md for the layouts."`
	Up         preprocess.Up `json:"up" placeholder:"AXIS" help:"The data's up axis, if all of it has one. Scenes default to z."`
	Init       string        `json:"init" placeholder:"MODEL" help:"Start from this model's encoder, and from its heads that have the same classes."`
	Recipe     string        `json:"recipe" enum:"robust,paper" default:"robust" help:"robust: canonical pose and scan-like damage. paper: the paper's schedule and augmentation, with no pose handling."`
	Epochs     int           `json:"epochs" validate:"min=0" placeholder:"N" help:"Passes over the data (default: the recipe's)."`
	Batch      int           `json:"batch" validate:"eq=0|min=2" placeholder:"N" help:"Clouds in a step (default: the recipe's)."`
	Rate       float64       `json:"rate" validate:"min=0" placeholder:"X" help:"Peak learning rate (default: the recipe's)."`
	Seed       uint64        `json:"seed" default:"1" help:"Seed of the initial weights, the order and the augmentation."`
	Validation float64       `json:"validation" validate:"min=0,max=0.5" default:"0.1" help:"Share of train to set aside when the data has no validation split."`
	SplitSeed  uint64        `json:"split-seed" default:"1" help:"Seed of that choice."`
	Precision  string        `json:"precision" enum:"auto,fp32,bf16" default:"auto" help:"Precision of the matrix products: auto is bf16 where the CPU has it."`
	Terms      string        `json:"terms" placeholder:"TEXT" help:"The data's terms of use, to store in the model."`

	Width     int `json:"width" group:"Size" placeholder:"384" help:"Width of a token."`
	Depth     int `json:"depth" group:"Size" placeholder:"12" help:"Mamba blocks."`
	State     int `json:"state" group:"Size" placeholder:"16" help:"States of each channel."`
	Points    int `json:"points" group:"Size" placeholder:"1024" help:"Points of an object. A scene's tile has four times as many."`
	Centers   int `json:"centers" group:"Size" placeholder:"64" help:"Patches of an object. Segmentation has twice as many."`
	Neighbors int `json:"neighbors" group:"Size" placeholder:"32" help:"Points of a patch."`

	EmbedMax bool `json:"embed-max" group:"Size" help:"Embed the tokens' maximum beside their mean: twice the width in all."`
}

// Supervision holds the settings of training with labels.
type Supervision struct {
	Task      []Task   `json:"task" required:"" enum:"classify,parts,scene" placeholder:"TASK" help:"classify, parts or scene. Repeat --task and --data in pairs to train one encoder with several heads."`
	Freeze    bool     `json:"freeze" help:"Keep the encoder of --init, and fit only the heads."`
	Optimizer string   `json:"optimizer" enum:"auto,muon,adamw" default:"auto" help:"auto is muon, but adamw with --freeze or --recipe paper."`
	Coarse    float64  `json:"coarse" validate:"min=0,lt=1" placeholder:"SHARE" help:"Share of the steps, from the first on, that see half of the patches, at about half the cost."`
	Probe     float64  `json:"probe" validate:"min=0" placeholder:"WEIGHT" help:"Weight of the loss of a second, linear classifier on the pooled tokens (default: off)."`
	Distill   float64  `json:"distill" validate:"min=0" placeholder:"WEIGHT" help:"Weight of PointCSP's semantic preservation distillation (default: off)."`
	Labels    float64  `json:"labels" validate:"gt=0,max=1" default:"1" help:"Share of each class's training samples to use."`
	Ambiguous []string `json:"ambiguous" placeholder:"CLASS" help:"Classes too like a part category to be taught as outside all of them."`
	Rooms     string   `json:"rooms" placeholder:"DIR" help:"Labelled scenes, which a model for objects learns to tell from objects."`
	Units     string   `json:"units" enum:"m,cm,mm,ft,in" default:"m" help:"The scenes' unit of length."`
	Voxel     float64  `json:"voxel" default:"0.04" help:"Spacing to which scenes are thinned, in metres."`
	Tile      float64  `json:"tile" default:"2" help:"Side of a scene's tiles, in metres."`
}

// Pretraining holds the settings that Point-MSD's Tables IV to VII vary, and PointCSP's.
type Pretraining struct {
	Mask         string  `json:"mask" enum:"random,block" default:"random" help:"Hide random patches, or one block of neighbours."`
	MaskRatio    float64 `json:"mask-ratio" validate:"gt=0,lt=1" default:"0.65" help:"Share of the patches to hide."`
	MaskTokens   string  `json:"mask-tokens" enum:"decoder,encoder" default:"decoder" help:"Where mask tokens enter: the decoder, or the encoder with no decoder."`
	TargetBlocks []int   `json:"target-blocks" placeholder:"I" help:"The teacher's blocks to average, from 0 (default: the last half)."`
	GlobalLoss   bool    `json:"global-loss" default:"true" negatable:"" help:"Add the global consistency loss."`
	Propagate    bool    `json:"propagate" help:"PointCSP: let the scan's state run from each cloud of a batch into the next."`
}

func (s Settings) paper() bool  { return s.Recipe == "paper" }
func (s Settings) frozen() bool { return s.Supervision != nil && s.Freeze }

func (s Settings) muon() bool {
	return s.Supervision != nil && (s.Optimizer == "muon" || s.Optimizer == "auto" && !s.paper() && !s.Freeze)
}

// dropout is the classifiers'. The paper's holds back an encoder that has only tens of epochs to learn in.
func (s Settings) dropout() float32 {
	if s.paper() || s.frozen() {
		return 0.5
	}
	return 0.1
}

func (s Settings) validate() error {
	if fields, ok := errors.AsType[validator.ValidationErrors](validator.New().Struct(s)); ok {
		return fmt.Errorf("the setting %s is %v, and must be %s %s", fields[0].Field(), fields[0].Value(), fields[0].Tag(), fields[0].Param())
	}
	switch {
	case s.Init != "" && s.Width|s.Depth|s.State != 0:
		return errors.New("--init fixes the width, depth and state: leave those flags out")
	case s.Supervision == nil:
		return nil
	case len(s.Task) != len(s.Data):
		return fmt.Errorf("--task and --data come in pairs, and there are %d and %d", len(s.Task), len(s.Data))
	case len(slices.Compact(slices.Sorted(slices.Values(s.Task)))) < len(s.Task):
		return errors.New("a model has one head for each task: give each --task once")
	case s.Rooms != "" && slices.Equal(s.Task, []Task{Scene}):
		return errors.New("--rooms tells rooms from objects, so it needs --task classify or parts")
	case s.Freeze && s.Init == "":
		return errors.New("--freeze needs --init, the encoder to keep")
	case s.Freeze && s.Distill+s.Probe > 0:
		return errors.New("--distill and --probe train the encoder, which --freeze keeps as it is")
	case s.Probe > 0 && !slices.Contains(s.Task, Classify):
		return errors.New("--probe needs --task classify")
	case s.Freeze && s.Coarse > 0:
		return errors.New("--coarse speeds up training the encoder, which --freeze keeps as it is")
	}
	return nil
}

// schedule is how long and how fast a task trains.
type schedule struct {
	epochs, batch int
	rate          float64
}

// schedule fills in what the flags leave to the recipe.
func (s Settings) schedule(task Task) schedule {
	recipe := map[Task]schedule{Embed: {30, 32, 1e-3}, Classify: {30, 32, 1e-3}, Parts: {30, 16, 1e-3}, Scene: {30, 8, 1e-3}}[task]
	switch {
	case s.paper():
		recipe = map[Task]schedule{Embed: {800, 128, 1e-3}, Classify: {300, 32, 3e-4}, Parts: {300, 16, 3e-4}, Scene: {100, 24, 3e-4}}[task]
	case s.frozen() && task == Classify:
		recipe.epochs = 100
	case s.Init != "" && !s.frozen():
		recipe.rate /= 2
	}
	if s.muon() {
		recipe.rate *= 3
	}
	return schedule{cmp.Or(s.Epochs, recipe.epochs), cmp.Or(s.Batch, recipe.batch), cmp.Or(s.Rate, recipe.rate)}
}

// encoderSpec describes the model without its heads, from the flags or else from base.
func (s Settings) encoderSpec(base model.Spec) model.Spec {
	pose := preprocess.Canonical
	if s.paper() {
		pose = preprocess.Stored
	} else if !s.Up.Known() {
		pose = preprocess.Free
	}
	terms := base.Terms
	if s.Terms != "" && terms != "" && s.Terms != terms {
		terms += " " + s.Terms
	}
	size, tokens := base.Size, base.Preprocess
	return model.Spec{
		Size: model.Size{Width: cmp.Or(s.Width, size.Width), Depth: cmp.Or(s.Depth, size.Depth), State: cmp.Or(s.State, size.State)},
		Preprocess: preprocess.Settings{
			Points: cmp.Or(s.Points, tokens.Points), Centers: cmp.Or(s.Centers, tokens.Centers),
			Neighbors: cmp.Or(s.Neighbors, tokens.Neighbors), Pose: pose,
		},
		EmbedMax: s.EmbedMax || base.EmbedMax,
		Terms:    cmp.Or(terms, s.Terms),
	}
}
