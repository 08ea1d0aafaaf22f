package batch

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/pointmsd/pointmsd/service"
)

// Embed embeds each file. Unless out is empty, it also writes the vectors as the rows of that
// .npy file, and their paths as the lines of a file beside it, whose name ends in .paths.txt.
func (b *Batch) Embed(ctx context.Context, out string) error {
	work := func(ctx context.Context, _ file, cloud *service.Cloud) (*service.Embedding, []float32, error) {
		e, err := b.Service.Embed(ctx, cloud, b.Params)
		if err != nil {
			return nil, nil, err
		}
		return e, e.Embedding, nil
	}
	if out == "" {
		files, err := b.find(service.Embed, nil)
		if err != nil {
			return err
		}
		return run(ctx, b, files, work, nil)
	}
	if filepath.Ext(out) != ".npy" {
		return fmt.Errorf("--out %s must name a .npy file", out)
	}
	files, err := b.find(service.Embed, isIndex)
	if err == nil {
		err = spareInputs(files, out, pathsFile(out))
	}
	if err != nil {
		return err
	}
	index, err := b.newIndex(out)
	if err != nil {
		return err
	}
	defer index.discard()
	err = run(ctx, b, files, work, index)
	if failed, ok := errors.AsType[*FailedError](err); err != nil && (!ok || failed.Succeeded == 0) {
		return err
	}
	return cmp.Or(index.commit(), err)
}

const pathsSuffix = ".paths.txt"

func pathsFile(npy string) string { return strings.TrimSuffix(npy, ".npy") + pathsSuffix }

// isIndex recognises what Embed wrote, for this shard or another.
func isIndex(path string) bool {
	if !strings.HasSuffix(path, ".npy") {
		return strings.HasSuffix(path, pathsSuffix)
	}
	_, err := os.Stat(pathsFile(path))
	return err == nil
}

// index streams vectors and paths to two files, which take their names only when they are whole.
type index struct {
	vectorFile, pathFile *renameio.PendingFile
	vectors, paths       *bufio.Writer
	rows, width          int
}

func (b *Batch) newIndex(out string) (*index, error) {
	vectorFile, err := create(out)
	if err != nil {
		return nil, err
	}
	pathFile, err := create(pathsFile(out))
	if err != nil {
		return nil, errors.Join(err, vectorFile.Cleanup())
	}
	x := &index{vectorFile: vectorFile, pathFile: pathFile, vectors: bufio.NewWriter(vectorFile), paths: bufio.NewWriter(pathFile)}
	for i, m := range b.Service.Models() { // an empty shard's array must still join the others
		if i == 0 || m.Name == b.Params.Model {
			x.width = m.Spec.EmbeddingSize()
		}
	}
	_, _ = x.vectors.Write(x.header()) // it fits the buffer
	return x, nil
}

// header has one length for every shape, so that it can be written again once the rows are counted.
func (x *index) header() []byte {
	description := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", x.rows, x.width)
	return fmt.Appendf([]byte("\x93NUMPY\x01\x00\x76\x00"), "%-117s\n", description)
}

func (x *index) add(path string, vector []float32) error {
	x.rows++
	_, err := fmt.Fprintln(x.paths, printable(path))
	return cmp.Or(err, binary.Write(x.vectors, binary.LittleEndian, vector))
}

func (x *index) commit() error {
	if err := cmp.Or(x.vectors.Flush(), x.paths.Flush()); err != nil {
		return err
	}
	if _, err := x.vectorFile.WriteAt(x.header(), 0); err != nil {
		return err
	}
	if err := x.pathFile.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return x.vectorFile.CloseAtomicallyReplace()
}

// discard removes the files, unless they were committed.
func (x *index) discard() {
	_ = x.vectorFile.Cleanup()
	_ = x.pathFile.Cleanup()
}
