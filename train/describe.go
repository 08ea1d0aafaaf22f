package train

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/google/renameio/v2"

	"github.com/pointmsd/pointmsd/train/report"
)

// describe writes the run's report into its folder.
func (t *trainer) describe(dir string, results []*Result) error {
	var parameters int64
	for _, p := range t.model.Params() {
		parameters += int64(p.Size())
	}
	run := report.Run{Name: filepath.Base(dir), Settings: t.shownSettings(), Summary: fmt.Sprintf("Model version %s, of %s parameters: %s steps in %s.",
		t.model.Version(), humanize.Comma(parameters), humanize.Comma(int64(t.Step)), time.Duration(t.Seconds)*time.Second)}
	curved := map[Task]bool{}
	for _, r := range results {
		run.Sections = append(run.Sections, report.Section{
			Title: r.Title(), Figures: r.Figures(), Classes: r.Classes, Confusion: r.Confusion,
			EmbeddingClasses: r.dataClasses, Embeddings: embeddingsOf(r.objects),
		})
		if !curved[r.Task] {
			run.Curves, curved[r.Task] = append(run.Curves, t.curves(r)...), true
		}
	}
	var page bytes.Buffer
	if err := run.Write(&page); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, ReportFile), page.Bytes(), 0o644, renameio.WithTempDir(dir))
}

// curves follows a task's loss, and its main figure, through the epochs.
func (t *trainer) curves(r *Result) []report.Curve {
	loss, validation := report.Curve{Title: string(r.Task) + ": training loss", Values: map[int]float64{}}, report.Curve{Values: map[int]float64{}}
	for i, e := range t.Epochs {
		loss.Values[i+1] = e.Loss[r.Task]
		if value, ok := e.Validation[r.Task]; ok {
			validation.Title, validation.Values[i+1] = fmt.Sprintf("%s: validation %s", r.Task, r.Figures()[0].Name), value
		}
	}
	return []report.Curve{loss, validation}
}

// shownSettings has the values that were in force, where a flag left them to the recipe or to --init.
func (t *trainer) shownSettings() map[string]string {
	shown := map[string]string{}
	for flag, value := range t.Settings {
		if text := strings.Trim(strings.ReplaceAll(string(value), `","`, ", "), `[]"`); text != "" && text != "null" {
			shown[flag] = text
		}
	}
	size, tokens := t.model.Spec.Size, t.model.Spec.Preprocess
	for flag, value := range map[string]int{
		"epochs": t.schedule.epochs, "batch": t.jobs[0].batch, "width": size.Width, "depth": size.Depth, "state": size.State,
		"points": tokens.Points, "centers": tokens.Centers, "neighbors": tokens.Neighbors,
	} {
		shown[flag] = strconv.Itoa(value)
	}
	shown["rate"] = fmt.Sprint(t.schedule.rate)
	return shown
}
