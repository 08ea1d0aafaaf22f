package preprocess

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Up is the direction against gravity in a file's coordinates, of unit length. The zero Up is unknown.
type Up [3]float64

func axisNames() map[string]Up {
	return map[string]Up{
		"x": {1, 0, 0}, "y": {0, 1, 0}, "z": {0, 0, 1},
		"-x": {-1, 0, 0}, "-y": {0, -1, 0}, "-z": {0, 0, -1},
	}
}

// ParseUp reads an axis such as "z" or "-y", or a vector such as "0,-0.9,-0.4". The empty text is unknown.
func ParseUp(text string) (Up, error) {
	name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "+")
	if up, ok := axisNames()[name]; ok || text == "" {
		return up, nil
	}
	bad := fmt.Errorf("up is %.40q: give x, y, z, -x, -y, -z, or a vector such as 0,-0.9,-0.4", text)
	fields := strings.Split(name, ",")
	if len(fields) != 3 {
		return Up{}, bad
	}
	var v vector
	for i, field := range fields {
		var err error
		if v[i], err = strconv.ParseFloat(strings.TrimSpace(field), 64); err != nil {
			return Up{}, bad
		}
	}
	if length := v.length(); !(length > 0) || math.IsInf(length, 0) {
		return Up{}, bad
	}
	return Up(v.unit()), nil
}

// Known reports whether the direction was stated.
func (u Up) Known() bool { return u != Up{} }

// String is the inverse of ParseUp.
func (u Up) String() string {
	if !u.Known() {
		return ""
	}
	for name, axis := range axisNames() {
		if axis == u {
			return name
		}
	}
	return fmt.Sprintf("%g,%g,%g", u[0], u[1], u[2])
}

// MarshalText implements encoding.TextMarshaler.
func (u Up) MarshalText() ([]byte, error) { return []byte(u.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (u *Up) UnmarshalText(text []byte) (err error) {
	*u, err = ParseUp(string(text))
	return err
}

// upright returns the rotation that takes up to +Z and turns the file's axes least.
func (u Up) upright() rotation {
	if !u.Known() {
		u = Up{0, 0, 1}
	}
	z, x := vector(u), vector{1, 0, 0}
	if math.Abs(z[0]) > 0.9 {
		x = vector{0, 1, 0}
	}
	x = x.minus(z.times(x.dot(z))).unit()
	return rotation{x, z.cross(x), z}
}
