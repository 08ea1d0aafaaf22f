package service

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/pointmsd/pointmsd/internal/telemetry"
	"github.com/pointmsd/pointmsd/preprocess/format"
)

const (
	// requestBytes covers what any request holds: buffers, a decompressor, a stack.
	requestBytes = 256 << 10
	// smallFile is the most bytes that are decoded in the time of one network run.
	smallFile = 2 << 20
	// growth is the memory for each byte of a file of float32 points: 12 bytes become 12 + 24 + 8 + 4.
	growth = 4
	// A file of unknown size is read in blocks that double from the first size to the last.
	firstBlock, lastBlock = 64 << 10, 4 << 20
)

// LimitError reports a request that is past a limit, and would be so on any later try.
type LimitError struct {
	What string // completes "the file ..."
	Flag string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("the file %s: send a smaller one, or raise %s", e.What, e.Flag)
}

// Cloud is one admitted file, with the memory that is charged for it and for its answer. It serves one task.
type Cloud struct {
	data  []byte
	lease *lease
	large bool
}

// Receive admits a file and reads it, inflating it if it is gzipped. The size is an upper
// bound on what r holds, or -1 if there is none. Close the cloud when done with its answer.
func (s *Service) Receive(ctx context.Context, r io.Reader, size int64) (*Cloud, error) {
	defer telemetry.Stage(ctx, "upload")()
	c := &Cloud{lease: s.memory.newLease()}
	if err := s.read(ctx, c, r, size); err != nil {
		c.Close()
		return nil, err
	}
	c.large = len(c.data) > smallFile
	return c, nil
}

// Close gives the cloud's memory back.
func (c *Cloud) Close() {
	c.data = nil
	c.lease.free(c.lease.used)
	c.lease.trim()
}

// BodyLimit is the error for a file past Limits.MaxBody.
func (s *Service) BodyLimit() error {
	return &LimitError{What: "is larger than " + humanize.IBytes(uint64(s.limits.MaxBody)), Flag: "--max-body"}
}

func (s *Service) read(ctx context.Context, c *Cloud, r io.Reader, size int64) error {
	if size > s.limits.MaxBody {
		return s.BodyLimit()
	}
	if err := c.admit(ctx, requestBytes+max(size, 0), size); err != nil {
		return err
	}
	file := bufio.NewReader(r)
	magic, err := file.Peek(3)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%w: %w", ErrUpload, err)
	}
	switch {
	case string(magic) == "\x1f\x8b\x08":
		c.lease.free(max(size, 0))
		inflated, err := gzip.NewReader(file)
		if err != nil {
			return fmt.Errorf("%w: gzip: %w", ErrUpload, err)
		}
		return s.readBlocks(ctx, c, inflated)
	case size < 0:
		return s.readBlocks(ctx, c, file)
	}
	// One spare byte makes the reader reach its end, where it reports any damage.
	if c.data, err = fill(file, make([]byte, size+1)); err == nil && int64(len(c.data)) > size {
		return fmt.Errorf("%w: it grew while it was read", ErrUpload)
	}
	return err
}

// admit charges n bytes for a file that is then size bytes long. A large file also sets aside what its points
// will need, or several could fill the pool with their bytes, and none have room to be decoded.
func (c *Cloud) admit(ctx context.Context, n, size int64) error {
	var expected int64
	if size > smallFile {
		expected = requestBytes + growth*size
	}
	return c.lease.growAhead(ctx, n, expected)
}

// readBlocks reads a file of unknown size. Each block is charged twice, for itself and for its place in the joined file.
func (s *Service) readBlocks(ctx context.Context, c *Cloud, r io.Reader) error {
	var blocks [][]byte
	var size, charged int64
	for n := int64(firstBlock); ; n = min(2*n, lastBlock) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.admit(ctx, 2*n, size+n); err != nil {
			return err
		}
		block, err := fill(r, make([]byte, n))
		if err != nil {
			return err
		}
		blocks, size, charged = append(blocks, block), size+int64(len(block)), charged+2*n
		if size > s.limits.MaxBody {
			return s.BodyLimit()
		}
		if int64(len(block)) < n {
			break
		}
	}
	c.data = slices.Concat(blocks...)
	c.lease.free(charged - int64(cap(c.data)))
	return nil
}

// fill reads until buffer is full or r ends. Unlike io.ReadFull, it tells the end of r from a truncated r.
func fill(r io.Reader, buffer []byte) ([]byte, error) {
	for n := 0; n < len(buffer); {
		read, err := r.Read(buffer[n:])
		n += read
		if err == io.EOF {
			return buffer[:n], nil
		}
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUpload, err)
		}
	}
	return buffer, nil
}

// decode parses the file and lets go of its bytes.
func (s *Service) decode(ctx context.Context, c *Cloud) (*format.Shape, format.Summary, error) {
	defer telemetry.Stage(ctx, "decode")()
	shape, err := format.Read(ctx, c.data, format.Options{
		MaxPoints: s.limits.MaxPoints, MaxFaces: s.limits.MaxFaces, MaxHeader: s.limits.MaxHeader,
		Reserve: func(bytes int64) error { return c.lease.grow(ctx, bytes) },
	})
	if err != nil {
		return nil, format.Summary{}, err
	}
	size := int64(len(c.data))
	c.data = nil
	c.lease.free(size)
	return shape, shape.Summary(), nil
}

// laneFor returns the lane in which a cloud is decoded and prepared.
func (s *Service) laneFor(c *Cloud) *lane {
	if c.large {
		return s.largeFiles
	}
	return s.cores
}
