package export

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/pointmsd/pointmsd/model"
)

// Keys of the file's metadata_props.
const (
	formatKey   = "pointmsd.format"
	specKey     = "pointmsd.spec"
	versionKey  = "pointmsd.version"
	checksumKey = "pointmsd.checksum"
)

func metadata(graph []message, spec, version string) []message {
	entry := func(key, value string) message { return message{}.texts(entryKey, key).texts(entryValue, value) }
	return []message{
		entry(formatKey, model.FormatVersion),
		entry(specKey, spec),
		entry(versionKey, version),
		entry(checksumKey, checksum(graph, spec, version)),
	}
}

// checksum ties the version to the weights that it was computed from, so that a changed file cannot answer under it.
func checksum(graph []message, spec, version string) string {
	sum := crc32.ChecksumIEEE([]byte(spec + version))
	for _, piece := range graph {
		sum = crc32.Update(sum, crc32.IEEETable, piece)
	}
	return fmt.Sprintf("%08x", sum)
}

// ReadMetadata returns the spec and version of the model that [ONNX] wrote to a file.
// It refuses a file that was damaged or edited since.
func ReadMetadata(onnx []byte) (spec model.Spec, version string, err error) {
	graph, entries, err := parse(onnx)
	if err != nil {
		return spec, "", fmt.Errorf("not an ONNX file, or one that is cut short: %w", err)
	}
	switch format, ours := entries[formatKey]; {
	case !ours:
		return spec, "", errors.New("the ONNX file has no pointmsd metadata: write it with `pointmsd export`")
	case format != model.FormatVersion:
		return spec, "", fmt.Errorf("the ONNX file has model format %q, and this pointmsd reads %q: export it again", format, model.FormatVersion)
	case entries[checksumKey] != checksum(graph, entries[specKey], entries[versionKey]):
		return spec, "", errors.New("the ONNX file was damaged or edited after `pointmsd export` wrote it: export it again")
	}
	spec, err = model.DecodeSpec(entries[specKey])
	return spec, entries[versionKey], err
}

// parse finds a file's encoded graph and its metadata.
func parse(onnx message) (graph []message, entries map[string]string, err error) {
	file, err := onnx.fields()
	if err != nil {
		return nil, nil, err
	}
	if len(file[modelGraph]) == 0 {
		return nil, nil, errors.New("it holds no graph")
	}
	entries = map[string]string{}
	for _, encoded := range file[modelMetadata] {
		entry, err := encoded.fields()
		if err != nil {
			return nil, nil, err
		}
		entries[string(slices.Concat(entry[entryKey]...))] = string(slices.Concat(entry[entryValue]...))
	}
	return file[modelGraph], entries, nil
}
