package nn

import "github.com/pointmsd/pointmsd/internal/kernel"

// SelectiveScan implements Ops. A job is one strip of channels of one cloud.
func (g *Graph) SelectiveScan(uv, stepv, bv, cv, gatev Value, logDecay, skip *Param) Value {
	u, step, b, c, gate := tensor(uv), tensor(stepv), tensor(bv), tensor(cv), tensor(gatev)
	scan := logDecay.scanWith(skip).Beside(g.Precision)
	clouds, strips := u.Shape[0], scan.Strips()
	wide, narrow := len(u.Data)/clouds, len(b.Data)/clouds
	cloud := func(all kernel.Sequence, i int) kernel.Sequence {
		return kernel.Sequence{
			U: row(all.U, i, wide), Step: row(all.Step, i, wide), Gate: row(all.Gate, i, wide),
			B: row(all.B, i, narrow), C: row(all.C, i, narrow),
		}
	}
	in := kernel.Sequence{U: u.Data, Step: step.Data, B: b.Data, C: c.Data, Gate: gate.Data}
	out := g.newTensor(u.Shape...)
	g.team.Each(clouds*strips, func(job int, scratch *kernel.Scratch) {
		scan.ForwardStrip(row(out.Data, job/strips, wide), cloud(in, job/strips), job%strips, scratch)
	})

	wanted := u.tracked || step.tracked || b.tracked || c.tracked || gate.tracked || logDecay.learns()
	return g.record(out, wanted, func(dy []float32) {
		// Each strip has its own share of b's and c's gradients, and each cloud of the weights'.
		dStep, dGate, n := g.pool.take(len(dy)), g.pool.take(len(dy)), len(b.Data)
		dB, dC := g.pool.take(strips*n), g.pool.take(strips*n)
		decays, weights := len(logDecay.Data), len(logDecay.Data)+len(skip.Data)
		dWeights := g.pool.take(clouds * weights)
		g.team.Each(clouds*strips, func(job int, scratch *kernel.Scratch) {
			i, strip := job/strips, job%strips
			grad := kernel.Sequence{U: dy, Step: dStep, Gate: dGate, B: row(dB, strip, n), C: row(dC, strip, n)}
			own := row(dWeights, i, weights)
			scan.BackwardStrip(cloud(grad, i), own[:decays], own[decays:], row(dy, i, wide), cloud(in, i), strip, scratch)
		})
		sums := g.sumRuns(dWeights, clouds, weights)
		logDecay.addGrad(sums[:decays])
		skip.addGrad(sums[decays:])
		g.flow(u, dy)
		g.flow(step, dStep)
		g.flow(gate, dGate)
		g.flow(b, g.sumRuns(dB, strips, n))
		g.flow(c, g.sumRuns(dC, strips, n))
		g.pool.free(dB)
		g.pool.free(dC)
		g.pool.free(dWeights)
	})
}
