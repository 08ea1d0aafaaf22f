package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/pointmsd/pointmsd/train/metrics"
)

// mapPoints bounds the embeddings on a map, whose cost grows with their square.
const mapPoints = 1000

// Picture draws the curve.
func (c Curve) Picture() (template.URL, error) {
	var points plotter.XYs
	for _, epoch := range slices.Sorted(maps.Keys(c.Values)) {
		points = append(points, plotter.XY{X: float64(epoch), Y: c.Values[epoch]})
	}
	line, dots, err := plotter.NewLinePoints(points)
	if err != nil {
		return "", err
	}
	line.Color, dots.GlyphStyle = colour(5), draw.GlyphStyle{Color: colour(5), Radius: 2, Shape: draw.CircleGlyph{}}
	p := plot.New()
	p.Title.Text, p.X.Label.Text = c.Title, "epoch"
	p.Add(plotter.NewGrid(), line, dots)
	return picture(p, 400, 240)
}

// Map draws the embeddings in two dimensions, with each class's name amid its points. It is empty if there are too few.
func (s Section) Map() (template.URL, error) {
	var shown []metrics.Embedding
	for i := range min(len(s.Embeddings), mapPoints) {
		shown = append(shown, s.Embeddings[i*len(s.Embeddings)/min(len(s.Embeddings), mapPoints)])
	}
	if len(shown) < 4 {
		return "", nil
	}
	byClass := map[int]plotter.XYs{}
	for i, at := range flatten(shown) {
		byClass[shown[i].Class] = append(byClass[shown[i].Class], plotter.XY{X: at[0], Y: at[1]})
	}
	p := plot.New()
	p.HideAxes()
	var names plotter.XYLabels
	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		dots, err := plotter.NewScatter(byClass[class])
		if err != nil {
			return "", err
		}
		dots.GlyphStyle = draw.GlyphStyle{Color: colour(class), Radius: 3, Shape: draw.CircleGlyph{}}
		if p.Add(dots); class >= 0 {
			names.XYs, names.Labels = append(names.XYs, medoid(byClass[class])), append(names.Labels, s.EmbeddingClasses[class])
		}
	}
	labels, err := plotter.NewLabels(names)
	if err != nil {
		return "", err
	}
	p.Add(labels)
	return picture(p, 800, 560)
}

// colour steps round the hues by the golden angle, so that any number of classes stay apart.
func colour(class int) palette.HSVA {
	return palette.HSVA{H: math.Mod(float64(class+1)*0.618034+0.88, 1), S: 0.75, V: 0.9 - 0.15*float64(class%2), A: 1}
}

// medoid is the point that is nearest to all others.
func medoid(points plotter.XYs) (best plotter.XY) {
	least := math.Inf(1)
	for _, p := range points {
		var sum float64
		for _, q := range points {
			sum += math.Hypot(p.X-q.X, p.Y-q.Y)
		}
		if sum < least {
			best, least = p, sum
		}
	}
	return best
}

// picture is a plot as an image's address. An SVG in an image runs no script, whatever a class is named.
func picture(p *plot.Plot, width, height vg.Length) (template.URL, error) {
	canvas, err := p.WriterTo(width, height, "svg")
	if err != nil {
		return "", err
	}
	var svg bytes.Buffer
	_, err = canvas.WriteTo(&svg)
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes())), err
}
