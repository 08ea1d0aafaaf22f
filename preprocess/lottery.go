package preprocess

import (
	"cmp"
	"math"
	"slices"
)

// ticket is a candidate for a sample.
type ticket struct {
	rank     float64
	position vector
	record   int
}

// lottery keeps the tickets of lowest rank in one pass, whatever order they come in.
// Tickets of one rank count as one.
type lottery struct {
	size    int
	bar     float64 // a higher rank cannot win
	tickets []ticket
}

func newLottery(size int) *lottery { return &lottery{size: size, bar: math.Inf(1)} }

func (l *lottery) offer(t ticket) {
	if t.rank > l.bar {
		return
	}
	if l.tickets = append(l.tickets, t); len(l.tickets) == 2*l.size {
		l.winners()
	}
}

// draw runs a pass that offers tickets at about the given rate per unit of rank. It first tries
// a bar that few more than size of them should pass, which saves sorting the others.
func (l *lottery) draw(rate float64, pass func()) []ticket {
	l.bar = 1.25 * float64(l.size) / rate
	if pass(); len(l.winners()) < l.size {
		l.bar, l.tickets = math.Inf(1), l.tickets[:0]
		pass()
	}
	return l.winners()
}

// winners returns at most size tickets, by rank.
func (l *lottery) winners() []ticket {
	slices.SortFunc(l.tickets, func(a, b ticket) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return slices.Compare(a.position[:], b.position[:])
	})
	l.tickets = slices.CompactFunc(l.tickets, func(a, b ticket) bool { return a.rank == b.rank })
	if len(l.tickets) >= l.size {
		l.tickets = l.tickets[:l.size]
		l.bar = l.tickets[l.size-1].rank
	}
	return l.tickets
}
