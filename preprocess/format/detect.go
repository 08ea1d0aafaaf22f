package format

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// IsShapeName reports whether a file's extension is that of a point cloud or a mesh, read or not.
// Files named .txt, .csv, .json or .npy often hold something else.
func IsShapeName(path string) bool {
	return slices.Contains(strings.Fields(`.ply .pcd .stl .obj .off .npy .las .xyz .xyzn .xyzrgb .csv .tsv .pts .asc .txt .json
		.laz .e57 .ptx .gltf .glb .step .stp .iges .igs .3mf .fbx .dae .drc .spz .splat .usdz .vtk`),
		strings.ToLower(filepath.Ext(path)))
}

// sniffed is how much of a file's start decides its format.
const sniffed = 64 << 10

func start(data []byte, n int) []byte { return data[:min(n, len(data))] }

// decode picks the reader, from the surest evidence to the weakest.
func (d *decoder) decode(data []byte) error {
	switch {
	case isWholeBinarySTL(data):
		return d.readBinarySTL(data)
	case bytes.HasPrefix(data, []byte(npyMagic)):
		return d.readNPY(data)
	case bytes.HasPrefix(data, []byte("LASF")):
		return d.readLAS(data)
	}
	text, err := d.withoutBOM(data)
	if err != nil {
		return err
	}
	if err := refuseForeign(text); err != nil {
		return err
	}
	switch keyword := firstKeyword(text); {
	case keyword == "ply":
		return d.readPLY(text)
	case isPCD(text):
		return d.readPCD(text)
	case isOFF(text):
		return d.readOFF(text)
	case isTextSTL(text):
		return d.readTextSTL(unpadded(text))
	case !isText(text):
		if resemblesBinarySTL(data) {
			return d.readBinarySTL(data)
		}
		return unknown()
	case len(bytes.TrimSpace(text)) == 0:
		return broken("it is empty")
	case isJSON(text):
		return d.readJSON(text)
	case isOBJ(text):
		return d.readOBJ(unpadded(text))
	default:
		return d.readXYZ(unpadded(text))
	}
}

func unknown() error {
	return fmt.Errorf(`%w: expected PLY, PCD, STL, OBJ, OFF, NPY, LAS, rows of x y z, or JSON {"points": [[x, y, z], ...]}`, ErrUnknown)
}

// withoutBOM drops a byte-order mark, and turns the UTF-16 that one announces into UTF-8.
func (d *decoder) withoutBOM(data []byte) ([]byte, error) {
	if mark := string(start(data, 2)); mark != "\xff\xfe" && mark != "\xfe\xff" {
		return bytes.TrimPrefix(data, []byte("\ufeff")), nil
	}
	if err := d.reserve(3 * len(data)); err != nil { // the decoder's buffer, and its regrowth for wide characters
		return nil, err
	}
	return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
}

// unpadded drops the zeros and the DOS end-of-file mark that may follow a text's last line.
func unpadded(text []byte) []byte { return bytes.TrimRight(text, "\x00\x1a") }

// isText looks for the control characters that the start of a binary file is sure to have.
func isText(data []byte) bool {
	text := unpadded(start(data, 1024))
	return (len(text) > 0 || len(data) == 0) && !slices.ContainsFunc(text, func(c byte) bool { return c < '\t' })
}

// firstKeyword returns the first word outside comments, in lower case.
func firstKeyword(text []byte) string {
	s := scanner{data: text}
	s.skipComments()
	return strings.ToLower(string(start(s.word(), 16)))
}
