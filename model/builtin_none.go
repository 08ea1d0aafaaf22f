//go:build noweights

package model

import "embed"

// builtin is empty, for those who may not use the built-in weights' research-only data.
var builtin embed.FS
