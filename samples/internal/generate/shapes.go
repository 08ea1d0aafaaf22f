package main

import "slices"

// chair is a dining chair with arms, which faces -Y.
func chair() mesh {
	post := func(x, y, z, half float64) ring { return plank(at(x, y, z), at(half, 0, 0), at(0, half, 0)) }
	slat := func(x float64) mesh {
		section := func(y, z float64) ring { return plank(at(x, y, z), at(0.028, 0, 0), at(0, 0.007, 0)) }
		return solid(section(0.215, 0.47), section(0.235, 0.66), section(0.285, 0.86))
	}
	cushion := func(z, inset float64) ring {
		return plank(at(0, -0.01, z), at(0.235-inset, 0, 0), at(0, 0.235-inset, 0))
	}
	arm := func(y, z float64) ring { return plank(at(0.235, y, z), at(0, 0, 0.012), at(0.026, 0, 0)) }
	rail := func(x, y float64) ring { return plank(at(x, y, 0.9), at(0, 0.012, 0), at(0, 0.011, 0.045)) }
	return slices.Concat(
		solid(cushion(0.42, 0), cushion(0.455, 0), cushion(0.47, 0.015)),
		solid(rail(-0.235, 0.28), rail(-0.12, 0.295), rail(0, 0.3), rail(0.12, 0.295), rail(0.235, 0.28)),
		slat(0),
		paired(
			slat(0.105),
			solid(post(0.21, -0.22, 0, 0.014), post(0.205, -0.21, 0.42, 0.021)),
			solid(post(0.215, 0.27, 0, 0.014), post(0.21, 0.21, 0.42, 0.021), post(0.213, 0.225, 0.66, 0.018), post(0.215, 0.272, 0.86, 0.015)),
			solid(post(0.225, -0.16, 0.455, 0.014), post(0.235, -0.17, 0.645, 0.014)),
			solid(arm(-0.21, 0.655), arm(0, 0.665), arm(0.235, 0.66)),
		),
	)
}

// table is a dining table with turned legs.
func table() mesh {
	leg := func(y float64) mesh {
		return solid(disc(at(0.64, y, 0), 0.02, 12), disc(at(0.63, y, 0.55), 0.036, 12), disc(at(0.63, y, 0.72), 0.036, 12))
	}
	return slices.Concat(
		box(at(-0.75, -0.45, 0.72), at(0.75, 0.45, 0.755)),
		box(at(-0.6, -0.35, 0.65), at(0.6, -0.33, 0.72)),
		box(at(-0.6, 0.33, 0.65), at(0.6, 0.35, 0.72)),
		paired(leg(-0.34), leg(0.34), box(at(0.62, -0.31, 0.65), at(0.64, 0.31, 0.72))),
	)
}

// airplane is a twin-engine airliner, which faces -Y.
func airplane() mesh {
	hoop := func(x, y, z, radius float64) ring { return oval(at(x, y, z), at(0, 0, radius), at(radius, 0, 0), 16) }
	foil := func(x, y, z, halfChord float64) ring {
		return oval(at(x, y, z), at(0, halfChord, 0), at(0, 0, halfChord/10), 10)
	}
	fin := func(y, z, halfChord float64) ring {
		return oval(at(0, y, z), at(halfChord/10, 0, 0), at(0, halfChord, 0), 10)
	}
	return slices.Concat(
		solid(hoop(0, -19, -0.5, 0.2), hoop(0, -18, -0.35, 1), hoop(0, -16.3, -0.1, 1.7), hoop(0, -14, 0, 2),
			hoop(0, 8, 0, 2), hoop(0, 13, 0.4, 1.5), hoop(0, 19, 1.1, 0.3)),
		solid(fin(14.2, 1.5, 3), fin(18, 8, 1)),
		paired(
			solid(foil(1.6, -1.2, -1, 3.6), foil(6, 0.1, -0.6, 2.2), foil(17, 4.6, 0.5, 0.7)),
			solid(foil(0.6, 15.8, 1, 1.9), foil(6.5, 18.3, 1.5, 0.6)),
			solid(hoop(5.6, -5.2, -1.8, 0.95), hoop(5.6, -3.8, -1.8, 1.1), hoop(5.6, -2, -1.75, 0.9), hoop(5.6, -0.6, -1.65, 0.35)),
		),
	)
}

// lamp is a table lamp with a conical shade.
func lamp() mesh {
	round := func(z, radius float64) ring { return disc(at(0, 0, z), radius, 24) }
	return slices.Concat(
		solid(round(0, 0.085), round(0.015, 0.085), round(0.03, 0.03), round(0.06, 0.014), round(0.13, 0.03),
			round(0.2, 0.012), round(0.38, 0.01), round(0.42, 0.028), round(0.46, 0.015)),
		sleeve(round(0.34, 0.16), round(0.55, 0.085)),
	)
}
