package batch

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Shard is one of several parts of a batch, which together hold each file once. The zero value is the whole.
type Shard struct{ index, count uint64 }

// UnmarshalText reads "i/n", where i counts from 0.
func (s *Shard) UnmarshalText(text []byte) error {
	i, n, _ := strings.Cut(string(text), "/")
	index, indexErr := strconv.ParseUint(i, 10, 64)
	count, countErr := strconv.ParseUint(n, 10, 64)
	if indexErr != nil || countErr != nil || index >= count {
		return fmt.Errorf("%q is not i/n with i from 0 to n-1, such as 0/4", text)
	}
	*s = Shard{index, count}
	return nil
}

// pick keeps this shard's files. A file's shard depends neither on other files nor on where its folder is mounted.
func (s Shard) pick(files []file) []file {
	return slices.DeleteFunc(files, func(f file) bool {
		sum := sha256.Sum256([]byte(filepath.ToSlash(f.name)))
		return s.count > 0 && binary.BigEndian.Uint64(sum[:])%s.count != s.index
	})
}
