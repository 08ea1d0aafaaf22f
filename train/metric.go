package train

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// fitMetric gives the model a Metric, from the classes of its training data, if there are several objects for each dimension.
// A frozen encoder keeps the one that it came with, and so its embeddings.
func (t *trainer) fitMetric(ctx context.Context) error {
	const most = 10_000 // in each pose
	if t.settings.frozen() && t.inherited != nil {
		t.model.Metric, t.model.Spec.Metric = t.inherited, true
		return nil
	}
	at := slices.IndexFunc(t.jobs, func(j *job) bool { return j.task == Classify })
	if at < 0 || t.jobs[at].examples < 4*t.model.Spec.EmbeddingSize() {
		return nil
	}
	j := *t.jobs[at]
	j.set = &dataset.Set{Classes: j.set.Classes, Samples: maps.Clone(j.set.Samples)}
	j.set.Thin(min(1, most/float64(j.examples)), t.settings.Seed)
	groups := make([][][]float32, 2*len(j.set.Classes))
	for pose, s := range j.poses(t.model.Spec.Preprocess.Pose) {
		result, err := t.judge(t.graph.Precision).evaluate(ctx, s, dataset.Train)
		if err != nil {
			return err
		}
		for _, o := range result.objects {
			groups[2*o.class+pose] = append(groups[2*o.class+pose], o.Embedding)
		}
	}
	t.model.Metric, t.model.Spec.Metric = discriminant(groups, t.model.Spec.EmbeddingSize()), true
	return nil
}

// discriminant shrinks the directions in which a group's members differ, and then those in which groups do not.
// It keeps every direction, since new shapes may need any, and the embeddings' length and total spread.
func discriminant(groups [][][]float32, width int) *model.Metric {
	const ridge, leastKept = 0.2, 0.2
	n := len(slices.Concat(groups...))
	all, residuals := mat.NewDense(n, width, nil), mat.NewDense(n, width, nil)
	row := 0
	for _, group := range groups {
		mean := make([]float32, width)
		for _, e := range group {
			kernel.Affine(e, e, float32(math.Sqrt(float64(width))), 0) // from unit length to the scale of tokens
			nn.Standardize(e, e)
			kernel.Axpy(mean, e, 1/float32(len(group)))
		}
		for _, e := range group {
			for i, x := range e {
				all.Set(row, i, float64(x))
				residuals.Set(row, i, float64(x-mean[i]))
			}
			row++
		}
	}
	var total, within mat.SymDense
	stat.CovarianceMatrix(&total, all, nil)
	stat.CovarianceMatrix(&within, residuals, nil)
	floor := ridge*within.Trace()/float64(width) + 1e-12
	whiten := scaledAlong(&within, func(variance float64) float64 { return 1 / math.Sqrt(variance+floor) })
	var between, weight, spread mat.Dense
	between.Sub(&total, &within)
	between.Product(whiten, mat.DenseCopyOf(&between), whiten.T())
	weight.Mul(scaledAlong(mat.NewSymDense(width, between.RawMatrix().Data), func(variance float64) float64 {
		return math.Sqrt(min(1, leastKept+max(0, variance)))
	}), whiten)
	spread.Product(&weight, &total, weight.T())
	weight.Scale(math.Sqrt(total.Trace()/(spread.Trace()+1e-12)), &weight)

	metric := model.NewMetric(width)
	for _, x := range weight.RawMatrix().Data {
		metric.Map.Weight.Data = append(metric.Map.Weight.Data, float32(x))
	}
	for i := range width {
		mean := float32(stat.Mean(mat.Col(nil, i, all), nil))
		metric.Center.Gain.Data, metric.Center.Bias.Data = append(metric.Center.Gain.Data, 1), append(metric.Center.Bias.Data, -mean)
	}
	center := metric.Center.Bias.Data
	metric.Map.Bias.Data = slices.Repeat([]float32{float32(math.Sqrt(float64(kernel.Dot(center, center)) / float64(width)))}, width)
	metric.Map.Weight.RoundToHalf()
	return metric
}

// scaledAlong maps to the principal axes of a covariance, each scaled by a function of its variance.
// Turning back would give weights that are large only on the diagonal, which bytes hold badly.
func scaledAlong(covariance mat.Symmetric, factor func(variance float64) float64) *mat.Dense {
	var eigen mat.EigenSym
	var vectors, scaled mat.Dense
	eigen.Factorize(covariance, true) // fails only on values that are not finite, which a checkpoint refuses
	eigen.VectorsTo(&vectors)
	factors := eigen.Values(nil)
	for i, variance := range factors {
		factors[i] = factor(variance)
	}
	scaled.Mul(mat.NewDiagDense(len(factors), factors), vectors.T())
	return &scaled
}
