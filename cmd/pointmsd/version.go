package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// release is set by the linker when make builds. Otherwise the version is the one that go recorded.
var release string

// versionFlag prints what a bug report needs, and exits.
type versionFlag bool

func (versionFlag) BeforeReset(app *kong.Kong) error {
	recorded := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	_, err := fmt.Fprintf(app.Stdout, "pointmsd %s (%s, %s/%s, %s kernels)\n",
		cmp.Or(release, recorded), runtime.Version(), runtime.GOOS, runtime.GOARCH, kernel.InstructionSet())
	if err == nil {
		app.Exit(0)
	}
	return err
}
