package train

import (
	"cmp"
	"os"
	"runtime"
	"testing"
)

// BenchmarkStep times whole steps at the paper's size, from augmentation to the optimiser, on -cpu threads.
func BenchmarkStep(b *testing.B) {
	objects, rooms := objectFolder(b, 22, 1024), roomFolder(b, 2, 100_000)
	for _, task := range []Task{Classify, Embed, Parts, Scene} {
		b.Run(string(task), func(b *testing.B) {
			common := Common{Data: []string{objects}, Up: upZ(), Recipe: "robust", Seed: 1, Precision: "auto"}
			s := supervisedSettings(common, task)
			switch task {
			case Embed:
				s = pretrainSettings(common)
			case Scene:
				s.Data = []string{rooms}
			}
			if task != Embed {
				s.Optimizer = cmp.Or(os.Getenv("OPTIMIZER"), "adamw") // as PyTorch is timed
			}
			t, _ := ready(b, s, runtime.GOMAXPROCS(0))
			step := func() {
				_, err := t.step(b.Context(), t.plan(t.Step)[0], t.Step, 10_000)
				check(b, err)
			}
			step()
			t.MultiplyAdds = 0
			for b.Loop() {
				step()
			}
			b.ReportMetric(float64(b.N*t.jobs[0].batch)/b.Elapsed().Seconds(), "clouds/s")
			b.ReportMetric(float64(t.MultiplyAdds)/1e9/b.Elapsed().Seconds(), "GMAC/s")
		})
	}
}
