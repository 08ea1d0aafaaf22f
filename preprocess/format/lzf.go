package format

const (
	lzfWindow     = 8 << 10  // the farthest that a match reaches back
	lzfLongest    = 264      // the longest match, which takes three bytes
	lzfPiece      = 64 << 10 // the most that next returns: a multiple of every number's size
	lzfMostGrowth = lzfLongest / 3
)

// lzf unpacks an LZF stream piece by piece, so that its memory does not depend on the stream.
type lzf struct {
	in       []byte
	out      []byte // a window of history, then the current piece
	from, to int    // the part of out that is unpacked and not yet returned
}

func newLZF(in []byte, size int) *lzf {
	return &lzf{in: in, out: make([]byte, min(size, lzfWindow+lzfPiece)+2*lzfLongest)}
}

// next returns the next n bytes, which stay valid until the next call.
func (z *lzf) next(n int) ([]byte, error) {
	if old := z.from - lzfWindow; old > 0 {
		z.from, z.to = lzfWindow, copy(z.out, z.out[old:z.to])
	}
	in, out, i, to := z.in, z.out, 0, z.to
	for end := z.from + n; to < end; {
		if len(in)-i < 2 {
			return nil, damagedLZF()
		}
		control := int(in[i])
		i++
		if control < 32 { // control+1 bytes follow as they are
			switch left := len(in) - i; {
			case left >= 32:
				*(*[32]byte)(out[to:]) = [32]byte(in[i:]) // a fixed size is a few moves; the excess is overwritten
			case left > control:
				copy(out[to:], in[i:])
			default:
				return nil, damagedLZF()
			}
			i += control + 1
			to += control + 1
			continue
		}
		length := control>>5 + 2
		if length == 9 && len(in)-i >= 2 {
			length += int(in[i])
			i++
		}
		source := to - (control&31<<8 + int(in[i]) + 1)
		i++
		if source < 0 {
			return nil, damagedLZF()
		}
		if length <= 8 && to-source >= length {
			*(*[8]byte)(out[to:]) = [8]byte(out[source:])
			to += length
			continue
		}
		for stop := to + length; to < stop; { // a match may overlap its own output
			to += copy(out[to:stop], out[source:to])
		}
	}
	z.in, z.to = in[i:], to
	z.from += n
	return out[z.from-n : z.from], nil
}

func damagedLZF() error { return broken("its compressed points are damaged; copy or export it again") }
