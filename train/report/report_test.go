package report

import (
	"encoding/base64"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/pointmsd/pointmsd/train/metrics"
)

// clusters are unit vectors near the first few axes.
func clusters(classes, each int) (embeddings []metrics.Embedding) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range classes * each {
		vector, other := make([]float32, 32), classes+rng.IntN(32-classes)
		sin, cos := math.Sincos(0.3 * rng.Float64())
		vector[i%classes], vector[other] = float32(cos), float32(sin)
		embeddings = append(embeddings, metrics.Embedding{Vector: vector, Class: i % classes})
	}
	return embeddings
}

func TestFlattenKeepsClustersApart(t *testing.T) {
	for _, each := range []int{3, 50} {
		embeddings := clusters(5, each)
		at := flatten(embeddings)
		for i := range at {
			nearest, least := -1, math.Inf(1)
			for j := range at {
				if d := math.Hypot(at[i][0]-at[j][0], at[i][1]-at[j][1]); j != i && d < least {
					nearest, least = j, d
				}
			}
			if nearest < 0 || embeddings[nearest].Class != embeddings[i].Class {
				t.Fatalf("with %d a class, point %d at %v lies beside another class", each, i, at[i])
			}
		}
	}
}

func TestPageKeepsNamesAsTextAndLoadsNothing(t *testing.T) {
	names := []string{"<script>alert(1)</script>", `a"b`}
	var page strings.Builder
	err := Run{
		Name: names[0], Settings: map[string]string{"data": names[0]}, Curves: []Curve{{"loss", map[int]float64{1: 2}}, {"empty", nil}},
		Sections: []Section{{Classes: names, Confusion: metrics.Confusion{{3, 1}, {0, 0}}, EmbeddingClasses: names, Embeddings: clusters(2, 4)}, {}},
	}.Write(&page)
	if err != nil {
		t.Fatal(err)
	}
	text := page.String()
	pictures := regexp.MustCompile(`src="data:image/svg&#43;xml;base64,([^"]+)"`).FindAllStringSubmatch(text, -1)
	if len(pictures) != 2 || strings.Count(text, "src=") != 2 || !strings.Contains(text, "0.75 * 0.9") {
		t.Fatalf("want two inline pictures and a confusion matrix:\n%.3000s", text)
	}
	svg, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(pictures[1][1], "&#43;", "+"))
	if err != nil || !strings.Contains(string(svg), "&lt;script&gt;") || strings.Contains(text+string(svg), "<script") {
		t.Errorf("a name is missing from the map, or became markup (%v)", err)
	}
}
