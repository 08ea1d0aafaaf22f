// Package samples embeds small shapes for trying the service. They are drawn by
// internal/generate, in metres with +Z up. It imports no other package of this project.
package samples

import "embed"

//go:generate go run ./internal/generate

// FS holds chair.stl, table.stl, airplane.stl and lamp.stl, and the chair as a point cloud in chair.ply and chair.pcd.
//
//go:embed *.stl *.ply *.pcd
var FS embed.FS
