package service

import "context"

// Embedding describes an object's shape whatever its size.
type Embedding struct {
	Answer
	Embedding []float32 `json:"embedding"`
	// Space is the same for embeddings that may be compared.
	Space string `json:"embedding_space"`
	// Extents are the lengths along the principal axes, in the file's units.
	Extents [3]float64 `json:"extents"`
}

// Embed maps an object to a vector of unit length.
func (s *Service) Embed(ctx context.Context, c *Cloud, p Params) (*Embedding, error) {
	return run(ctx, s, Embed, c, p, (*job).embed)
}

func (j *job) embed(ctx context.Context) (*Embedding, error) {
	object, out, err := j.describe(ctx)
	if err != nil {
		return nil, err
	}
	// A stated up axis gives the object another pose, and so another vector.
	space := j.model.Version + "-free"
	if j.Up.Known() {
		space = j.model.Version + "-upright"
	}
	return &Embedding{Answer: j.answer, Embedding: out.Embedding, Space: space, Extents: object.Extents}, nil
}
