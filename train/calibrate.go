package train

import (
	"math"
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// calibrate fits the heads' temperatures, and how readily the category head refuses.
func (t *trainer) calibrate(results []*Result) {
	var classes, categories []guess
	for _, result := range results {
		result.CalibrationError = nil // measured before the temperature was known
		for _, o := range result.objects {
			if result.Task == Classify {
				classes = append(classes, guess{o.Classes, o.class})
			}
			if parts := t.model.Spec.Parts; parts != nil {
				categories = append(categories, guess{o.Categories, t.settings.categoryOf(result.dataClasses[o.class], parts)})
			}
		}
	}
	if head := t.model.Spec.Classify; head != nil {
		head.Temperature = temperature(classes)
	}
	if head := t.model.Spec.Parts; head != nil {
		head.Temperature = temperature(categories)
		if other := len(head.Categories); head.Other {
			t.model.Categorizer.Out.Bias.Data[other] -= reluctance(categories, other)
		}
	}
}

// guess is a head's logits, and the right answer or -1.
type guess struct {
	logits []float32
	truth  int
}

// temperature finds the divisor of the logits under which the right answers are likeliest. A trace of
// smoothing keeps a few samples that are all right from asking for certainty.
func temperature(guesses []guess) float32 {
	guesses = slices.DeleteFunc(slices.Clone(guesses), func(g guess) bool { return g.truth < 0 })
	best, least := float32(1), math.Inf(1)
	for step := -30; step <= 30 && len(guesses) > 0; step++ {
		candidate, loss := float32(math.Exp2(float64(step)/15)), 0.0
		for _, g := range guesses {
			scaled := make([]float32, len(g.logits))
			kernel.Affine(scaled, g.logits, 1/candidate, 0)
			loss += crossEntropy(make([]float32, len(scaled)), scaled, g.truth, 1/float32(len(guesses)+1), 1)
		}
		if loss < least {
			best, least = candidate, loss
		}
	}
	return best
}

// reluctance finds how far to lower the last logit, "other". A caller who asks for parts mostly has an object
// with some, so the share of those that is refused is brought down to a third of the share of the others that is answered.
func reluctance(guesses []guess, other int) float32 {
	var leads [2][]float32 // of "other", for objects with a category and without
	for _, g := range guesses {
		if g.truth >= 0 {
			leads[g.truth/other] = append(leads[g.truth/other], g.logits[other]-slices.Max(g.logits[:other]))
		}
	}
	// Counting each lead smoothly keeps single samples from deciding.
	refused := func(leads []float32, by float32) (share float64) {
		for _, lead := range leads {
			share += 1 / (1 + math.Exp(float64(2*(by-lead)))) / float64(len(leads))
		}
		return share
	}
	var by float32
	for by < 4 && len(leads[1]) > 0 && 3*refused(leads[0], by) > 1-refused(leads[1], by) {
		by += 0.05
	}
	return by
}
