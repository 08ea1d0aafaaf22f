package nn

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
)

// RoundToHalf rounds the parameter to float16, so that SaveParams stores it in half the space.
func (p *Param) RoundToHalf() {
	for i, x := range p.Data {
		if half := float16.Fromfloat32(x); half.IsFinite() {
			p.Data[i] = half.Float32()
		}
	}
}

// AppendFloat32 appends the parameter's values in little-endian order.
func (p *Param) AppendFloat32(data []byte) []byte {
	data = slices.Grow(data, 4*len(p.Data))
	for _, x := range p.Data {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
	}
	return data
}

// stored is a parameter as the safetensors writer asks for it.
type stored struct {
	param *Param
	dType safetensors.DType
}

func (s stored) DType() safetensors.DType { return s.dType }
func (s stored) DataLen() uint64          { return uint64(len(s.param.Data)) * s.dType.Size() }

func (s stored) Shape() (shape []uint64) {
	for _, axis := range s.param.Shape {
		shape = append(shape, uint64(axis))
	}
	return shape
}

func (s stored) Data() []byte {
	data := make([]byte, 0, s.DataLen())
	if s.dType == safetensors.F32 {
		return s.param.AppendFloat32(data)
	}
	for _, x := range s.param.Data {
		data = binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(x).Bits())
	}
	return data
}

// SaveParams replaces the file at path with params as safetensors, or on failure leaves it as it was.
// A parameter is stored as float16 when that loses nothing.
func SaveParams(path string, params []*Param, metadata map[string]string) error {
	tensors := map[string]stored{}
	for _, p := range params {
		dType := safetensors.F16
		if slices.ContainsFunc(p.Data, func(x float32) bool { return float16.Fromfloat32(x).Float32() != x }) {
			dType = safetensors.F32
		}
		tensors[p.Name] = stored{p, dType}
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	if err = errors.Join(safetensors.SerializeToWriter(tensors, metadata, w), w.Flush()); err == nil {
		err = file.CloseAtomicallyReplace()
	}
	return errors.Join(err, file.Cleanup())
}

// File is a parsed safetensors file.
type File struct {
	Metadata map[string]string
	tensors  map[string]*safetensors.TensorInfo
	data     []byte
}

// ParseFile checks the layout of a safetensors file, and keeps data.
func ParseFile(data []byte) (*File, error) {
	const prefix = 8
	if len(data) < prefix || binary.LittleEndian.Uint64(data) > uint64(len(data)-prefix) {
		return nil, errors.New("not a safetensors file, or cut short")
	}
	size, header, err := safetensors.ReadMetadata(data)
	if err != nil {
		return nil, fmt.Errorf("damaged safetensors file: %w", err)
	}
	return &File{Metadata: header.Metadata(), tensors: header.Tensors(), data: data[prefix+size:]}, nil
}

// Fill sets each parameter's Data from the tensor of its name, which must have its shape and be finite.
func (f *File) Fill(params []*Param) error {
	for _, p := range params {
		info, want := f.tensors[p.Name], stored{param: p}.Shape()
		switch {
		case info == nil:
			return fmt.Errorf("the file lacks the tensor %s", p.Name)
		case !slices.Equal(info.Shape, want):
			return fmt.Errorf("tensor %s has shape %v, not %v", p.Name, info.Shape, want)
		case info.DType != safetensors.F16 && info.DType != safetensors.F32:
			return fmt.Errorf("tensor %s is %v, not F16 or F32", p.Name, info.DType)
		}
		data := f.data[info.DataOffsets[0]:info.DataOffsets[1]]
		p.Data = make([]float32, p.Size())
		for i := range p.Data {
			if info.DType == safetensors.F16 {
				p.Data[i] = float16.Frombits(binary.LittleEndian.Uint16(data[2*i:])).Float32()
			} else {
				p.Data[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
			}
			if x := p.Data[i]; x*0 != 0 {
				return fmt.Errorf("tensor %s holds %v", p.Name, x)
			}
		}
	}
	return nil
}
