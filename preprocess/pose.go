package preprocess

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// moments sums the powers, up to the third, of weighted points about an origin near them.
type moments struct {
	origin                                           vector
	weight, x, y, z, xx, xy, xz, yy, yz, zz          float64
	xxx, xxy, xxz, xyy, xyz, xzz, yyy, yyz, yzz, zzz float64
}

func (m *moments) add(px, py, pz, weight float64) {
	x, y, z := px-m.origin[0], py-m.origin[1], pz-m.origin[2]
	wx, wy, wz := weight*x, weight*y, weight*z
	xx, xy, xz, yy, yz, zz := wx*x, wx*y, wx*z, wy*y, wy*z, wz*z
	m.weight += weight
	m.x, m.y, m.z = m.x+wx, m.y+wy, m.z+wz
	m.xx, m.xy, m.xz, m.yy, m.yz, m.zz = m.xx+xx, m.xy+xy, m.xz+xz, m.yy+yy, m.yz+yz, m.zz+zz
	m.xxx, m.xxy, m.xxz, m.xyy, m.xyz = m.xxx+xx*x, m.xxy+xx*y, m.xxz+xx*z, m.xyy+xy*y, m.xyz+xy*z
	m.xzz, m.yyy, m.yyz, m.yzz, m.zzz = m.xzz+xz*z, m.yyy+yy*y, m.yyz+yy*z, m.yzz+yz*z, m.zzz+zz*z
}

func (m *moments) offset() vector { return vector{m.x, m.y, m.z}.times(1 / m.weight) }

// covariance is that of the coordinates along two directions.
func (m *moments) covariance(a, b vector) float64 {
	raw := vector{a.dot(vector{m.xx, m.xy, m.xz}), a.dot(vector{m.xy, m.yy, m.yz}), a.dot(vector{m.xz, m.yz, m.zz})}
	return raw.dot(b)/m.weight - m.offset().dot(a)*m.offset().dot(b)
}

// third is the third central moment along a direction.
func (m *moments) third(axis vector) float64 {
	x, y, z := axis[0], axis[1], axis[2]
	raw := x*x*x*m.xxx + y*y*y*m.yyy + z*z*z*m.zzz + 6*x*y*z*m.xyz +
		3*(x*x*(y*m.xxy+z*m.xxz)+y*y*(x*m.xyy+z*m.yyz)+z*z*(x*m.xzz+y*m.yzz))
	mean := m.offset().dot(axis)
	return raw/m.weight - 3*mean*m.covariance(axis, axis) - mean*mean*mean
}

// How far training disturbs the moments, so that it meets both sides of every near tie.
const (
	spreadWobble = 0.06
	skewWobble   = 0.08
)

// frame returns the principal axes, longest first and each pointing along its skew, with the
// root-mean-square radius as the unit. A known up is the third axis. Training passes a wobble.
func (m *moments) frame(up Up, wobble *rand.Rand) (frame, error) {
	noise := func(size float64) float64 {
		if wobble == nil {
			return 0
		}
		return size * wobble.NormFloat64()
	}
	basis, free := up.upright(), 3
	if up.Known() {
		free = 2
	}
	variances := vector{m.covariance(basis[0], basis[0]), m.covariance(basis[1], basis[1]), m.covariance(basis[2], basis[2])}
	total := variances.dot(vector{1, 1, 1})
	covariance := mat.NewSymDense(free, nil)
	for i := range free {
		for j := i; j < free; j++ {
			disturbance := noise(spreadWobble) * math.Sqrt(math.Abs(variances[i]*variances[j]))
			covariance.SetSym(i, j, (m.covariance(basis[i], basis[j])+disturbance)/total)
		}
	}
	var eigen mat.EigenSym
	if !(total > 0) || !eigen.Factorize(covariance, true) {
		return frame{}, fmt.Errorf("%w: all points lie in one place", ErrUnusable)
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)

	axes, weakest, least := basis, 0, math.Inf(1)
	for i := range free {
		axes[i] = vector{}
		for j := range free {
			axes[i] = axes[i].plus(basis[j].times(vectors.At(j, free-1-i)))
		}
		// The floor keeps the noise across a thin sheet from passing for a strong skew.
		skew := m.third(axes[i])/math.Pow(m.covariance(axes[i], axes[i])+total/100, 1.5) + noise(skewWobble)
		axes[i] = axes[i].times(math.Copysign(1, skew))
		if math.Abs(skew) < least {
			weakest, least = i, math.Abs(skew)
		}
	}
	// A mirror would make a left and a right hand alike.
	if axes[0].cross(axes[1]).dot(axes[2]) < 0 {
		axes[weakest] = axes[weakest].times(-1)
	}
	return frame{origin: m.origin.plus(m.offset()), axes: axes, scale: 1 / math.Sqrt(total)}, nil
}

// principal is the frame for no known up. It refuses a line.
func (m *moments) principal() (frame, error) {
	f, err := m.frame(Up{}, nil)
	if err == nil && m.covariance(f.axes[1], f.axes[1])*f.scale*f.scale < 1e-8 {
		err = fmt.Errorf("%w: all points lie on one line", ErrUnusable)
	}
	return f, err
}
