package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/model"
)

// fitRooms teaches the model to tell, from the embedding, the rooms of --rooms from its training objects.
func (t *trainer) fitRooms(ctx context.Context) error {
	const mostRooms, mostObjects = 2000, 3000
	if len(t.rooms) == 0 {
		return nil
	}
	type origin struct{ job, example int }
	var objects []origin
	for i, j := range t.jobs {
		for k := 0; k < j.examples && j.task != Scene; k++ {
			objects = append(objects, origin{i, k})
		}
	}
	t.random("objects", 0, 0, 0).Shuffle(len(objects), func(a, b int) { objects[a], objects[b] = objects[b], objects[a] })
	objects = objects[:min(mostObjects, len(objects))]
	embeddings, err := t.embed(ctx, len(objects)+min(mostRooms, len(objects)), func(i int, rng *rand.Rand) (model.Input, error) {
		if i >= len(objects) {
			return t.rooms.view(ctx, t.model.Spec, rng)
		}
		e, err := t.jobs[objects[i].job].draw(ctx, objects[i].example, rng)
		if err != nil {
			return model.Input{}, err
		}
		return e.Input, nil
	})
	if err == nil {
		t.model.Spec.Rooms = logistic(embeddings, len(objects))
	}
	return err
}

// embed gives the embeddings of n random views.
func (t *trainer) embed(ctx context.Context, n int, view func(i int, rng *rand.Rand) (model.Input, error)) (embeddings [][]float32, err error) {
	judge, tokens := t.judge(t.graph.Precision), t.model.Spec.Preprocess
	size := max(1, batchTokens/tokens.Centers)
	for first := 0; first < n; first += size {
		clouds := make([]model.Input, min(size, n-first))
		if err := each(ctx, t.team, len(clouds), func(i int) error {
			in, err := view(first+i, t.random("embed", first+i, 0, 0))
			if err == nil {
				// An input for parts has further tokens, which the embedding does not read.
				clouds[i].Tokens = in.Tokens.First(tokens.Centers)
			}
			return err
		}); err != nil {
			return nil, err
		}
		for _, out := range judge.infer(clouds, size) {
			embeddings = append(embeddings, out.Embedding)
		}
	}
	return embeddings, nil
}

// logistic fits, by Newton's method, the odds that an embedding is not among the first objects.
func logistic(embeddings [][]float32, objects int) *model.RoomsSpec {
	const ridge, steps = 10, 12
	n, width := len(embeddings), len(embeddings[0])
	x, means, deviations := mat.NewDense(n, width+1, slices.Repeat([]float64{1}, n*(width+1))), make([]float32, width), make([]float64, width)
	for k := range width {
		column := make([]float64, n)
		for i, e := range embeddings {
			column[i] = float64(e[k])
		}
		mean, deviation := stat.MeanStdDev(column, nil)
		means[k], deviations[k] = float32(mean), deviation+1e-9
		for i, value := range column {
			x.Set(i, k, (value-mean)/deviations[k])
		}
	}
	w := mat.NewVecDense(width+1, nil)
	for range steps {
		var misses, gradient, step mat.VecDense
		misses.MulVec(x, w)
		weighted := mat.DenseCopyOf(x)
		for i := range n {
			p := 1 / (1 + math.Exp(-misses.AtVec(i)))
			misses.SetVec(i, p-float64(min(1, i/objects)))
			floats.Scale(p*(1-p), weighted.RawRowView(i))
		}
		var curvature mat.Dense
		curvature.Mul(x.T(), weighted)
		curvature.Add(&curvature, mat.NewDiagDense(width+1, slices.Repeat([]float64{ridge}, width+1)))
		gradient.MulVec(x.T(), &misses)
		gradient.AddScaledVec(&gradient, ridge, w)
		_ = step.SolveVec(&curvature, &gradient) // the ridge keeps it well conditioned
		w.SubVec(w, &step)
	}
	rooms := new(model.RoomsSpec)
	for k, deviation := range deviations {
		rooms.Weights = append(rooms.Weights, float32(w.AtVec(k)/deviation))
	}
	rooms.Bias = float32(w.AtVec(width)) - kernel.Dot(rooms.Weights, means)
	return rooms
}
