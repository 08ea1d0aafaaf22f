// Package pointmsd holds the description of the HTTP API. The program is in cmd/pointmsd.
package pointmsd

import _ "embed"

// OpenAPI is the text of openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI string
