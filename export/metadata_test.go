package export_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pointmsd/pointmsd/export"
)

func TestAFileCarriesItsSpecAndVersion(t *testing.T) {
	m := disturbed(everyHead(tiny()))
	for form, options := range forms() {
		onnx := exported(t, m, options)
		spec, version, err := export.ReadMetadata(onnx)
		if err != nil || !reflect.DeepEqual(spec, m.Spec) || version != m.Version() {
			t.Errorf("%s: got %+v, version %q, error %v; want %+v, version %q", form, spec, version, err, m.Spec, m.Version())
		}
		if !bytes.Equal(onnx, exported(t, m, options)) {
			t.Errorf("%s: a second export differs", form)
		}
	}
}

func TestABadFileNamesItsFault(t *testing.T) {
	onnx := exported(t, disturbed(everyHead(tiny())), export.Options{})
	replace := func(old, with string) []byte { return bytes.ReplaceAll(onnx, []byte(old), []byte(with)) }
	flipped := slices.Clone(onnx)
	flipped[len(flipped)/2] ^= 1
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"empty":          {nil, "not an ONNX file"},
		"text":           {[]byte("<html>Not Found</html>\n"), "not an ONNX file"},
		"half":           {onnx[:len(onnx)/2], "cut short"},
		"another's":      {replace("pointmsd.", "somebody."), "no pointmsd metadata"},
		"newer format":   {replace("pointmsd.format\x12\x011", "pointmsd.format\x12\x019"), `format "9"`},
		"changed weight": {flipped, "damaged or edited"},
		"changed class":  {replace("table", "cable"), "damaged or edited"},
	} {
		if _, _, err := export.ReadMetadata(c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, c.want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		lost := rapid.IntRange(1, len(onnx)).Draw(t, "lost")
		if _, _, err := export.ReadMetadata(onnx[:len(onnx)-lost]); err == nil {
			t.Error("a truncated file passed")
		}
	})
}
