package batch

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// create starts a hidden file that takes the path's place once it is whole.
func create(path string) (*renameio.PendingFile, error) {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithPermissions(0o666))
}

// spareInputs refuses outputs that would replace an input of any shard.
func spareInputs(files []file, outputs ...string) error {
	inputs := make(map[string]bool, len(files))
	for _, f := range files {
		inputs[f.real] = true
	}
	for _, output := range outputs {
		if inputs[resolve(output)] {
			return fmt.Errorf("%s is an input, and would be overwritten; choose another --out", printable(output))
		}
	}
	return nil
}
