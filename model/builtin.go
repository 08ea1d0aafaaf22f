//go:build !noweights

package model

import "embed"

//go:embed weights
var builtin embed.FS
