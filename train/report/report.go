// Package report writes a run's page: one HTML file that loads nothing. It imports only train/metrics and internal/kernel.
package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/pointmsd/pointmsd/train/metrics"
)

//go:embed page.html
var page string

// Run is what a page shows.
type Run struct {
	Name     string
	Summary  string
	Curves   []Curve
	Sections []Section
	// Settings maps each flag to its value.
	Settings map[string]string
}

// Curve is one figure through the epochs, which count from 1.
type Curve struct {
	Title  string
	Values map[int]float64
}

// Section is one task's result on the validation data.
type Section struct {
	Title   string
	Figures []metrics.Figure
	// Confusion has a row and a column for each of Classes.
	Classes   []string
	Confusion metrics.Confusion
	// Each of Embeddings has one of EmbeddingClasses.
	EmbeddingClasses []string
	Embeddings       []metrics.Embedding
}

// Write renders the page.
func (r Run) Write(w io.Writer) error {
	t, err := template.New("page").Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(w, r)
}

// cell is one entry of a confusion matrix, with its share of its row.
type cell struct {
	Count int64
	Share float64
	Title string
}

// Rows lays out the confusion matrix. One of over 100 classes would not be legible, and is left to `eval --json`.
func (s Section) Rows() (rows [][]cell) {
	if len(s.Classes) > 100 || s.Confusion.Total() == 0 {
		return nil
	}
	for truth, counts := range s.Confusion {
		total, row := metrics.Confusion{counts}.Total(), make([]cell, len(counts))
		for predicted, count := range counts {
			row[predicted] = cell{count, float64(count) / float64(max(total, 1)), fmt.Sprintf("%s taken for %s: %d of %d", s.Classes[truth], s.Classes[predicted], count, total)}
		}
		rows = append(rows, row)
	}
	return rows
}

// Small reports whether the confusion matrix's counts fit its cells.
func (s Section) Small() bool { return slices.Max(slices.Concat(s.Confusion...)) < 1000 }
