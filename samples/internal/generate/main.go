// Command generate writes the sample shapes into the current folder, the same bytes on every run.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/hschendel/stl"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

func main() {
	cloud := chair().scatter(4096)
	err := errors.Join(
		writeSTL("chair", chair()), writeSTL("table", table()), writeSTL("airplane", airplane()), writeSTL("lamp", lamp()),
		writePLY("chair", cloud), writePCD("chair", cloud),
	)
	if err != nil {
		log.Fatal(err)
	}
}

func writeSTL(name string, m mesh) error {
	solid := stl.Solid{Name: "pointmsd sample: " + name}
	for _, t := range m {
		solid.AppendTriangle(stl.Triangle{
			Normal:   rounded(r3.Unit(t.Normal())),
			Vertices: [3]stl.Vec3{rounded(t[0]), rounded(t[1]), rounded(t[2])},
		})
	}
	return solid.WriteFile(name + ".stl")
}

func writePLY(name string, cloud []r3.Vec) error {
	var shape format.Shape
	for _, point := range cloud {
		p := rounded(point)
		shape.Points = append(shape.Points, [3]float64{float64(p[0]), float64(p[1]), float64(p[2])})
	}
	var file bytes.Buffer
	if err := format.WritePLY(&file, &shape, nil, nil, nil); err != nil {
		return err
	}
	return os.WriteFile(name+".ply", file.Bytes(), 0o644)
}

func writePCD(name string, cloud []r3.Vec) error {
	file := fmt.Appendf(nil, "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n"+
		"WIDTH %d\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS %[1]d\nDATA ascii\n", len(cloud))
	for _, point := range cloud {
		p := rounded(point)
		file = fmt.Appendf(file, "%g %g %g\n", p[0], p[1], p[2])
	}
	return os.WriteFile(name+".pcd", file, 0o644)
}
