package model

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-playground/validator/v10"

	"github.com/pointmsd/pointmsd/internal/nn"
)

// FormatVersion is the version of the model files that this release writes.
const FormatVersion = "1"

// The keys of a model file's metadata.
const (
	versionKey = "pointmsd.format"
	specKey    = "pointmsd.spec"
)

// EncodeSpec writes a Spec as JSON.
func EncodeSpec(spec Spec) string {
	text, _ := json.Marshal(spec) // fails only on a temperature that is not finite, which Validate refuses
	return string(text)
}

// DecodeSpec reads and validates what EncodeSpec wrote.
func DecodeSpec(text string) (Spec, error) {
	var spec Spec
	if err := json.Unmarshal([]byte(text), &spec); err != nil {
		return Spec{}, fmt.Errorf("the model's description is damaged: %w", err)
	}
	return spec, spec.Validate()
}

// Validate checks that a model can be built and run from the Spec.
func (s Spec) Validate() error {
	err := validator.New().Struct(s)
	if fields, ok := errors.AsType[validator.ValidationErrors](err); ok {
		f := fields[0]
		return fmt.Errorf("the model's %s breaks the rule %s %s", f.Namespace(), f.Tag(), f.Param())
	}
	if s.Parts != nil && (s.Parts.Centers < s.Preprocess.Centers || s.Parts.Centers > s.Preprocess.Points) {
		return fmt.Errorf("the model's %d centers for parts are not between %d and %d", s.Parts.Centers, s.Preprocess.Centers, s.Preprocess.Points)
	}
	if s.Rooms != nil && len(s.Rooms.Weights) != s.EmbeddingSize() {
		return fmt.Errorf("the model has %d weights for rooms, and an embedding of %d", len(s.Rooms.Weights), s.EmbeddingSize())
	}
	return err
}

// Save writes the model as safetensors, atomically and without loss.
func (m *Model) Save(path string) error {
	if err := m.Spec.Validate(); err != nil {
		return err
	}
	return nn.SaveParams(path, m.Params(), map[string]string{versionKey: FormatVersion, specKey: EncodeSpec(m.Spec)})
}

// Decode reads the bytes of a model file. It allocates only for weights that the file holds.
func Decode(data []byte) (*Model, error) {
	file, err := nn.ParseFile(data)
	if err != nil {
		return nil, err
	}
	switch version := file.Metadata[versionKey]; version {
	case FormatVersion:
	case "":
		return nil, errors.New("not a pointmsd model: the file has no " + versionKey)
	default:
		return nil, fmt.Errorf("the model has format %q, and this pointmsd reads format %s: upgrade pointmsd", version, FormatVersion)
	}
	spec, err := DecodeSpec(file.Metadata[specKey])
	if err != nil {
		return nil, err
	}
	m := skeleton(spec)
	if err := file.Fill(m.Params()); err != nil {
		return nil, err
	}
	return m, nil
}

// Version is a digest of all that decides the model's answers: its weights, heads and preprocessing.
func (m *Model) Version() string {
	spec := m.Spec
	spec.Terms, spec.Precisions = "", nil
	digest := sha256.New()
	digest.Write([]byte(EncodeSpec(spec)))
	var buffer []byte
	for _, p := range m.Params() {
		buffer = p.AppendFloat32(buffer[:0])
		digest.Write(buffer)
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}
