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

func newLottery(size, expected int) *lottery {
	return &lottery{size: size, bar: math.Inf(1), tickets: make([]ticket, 0, min(expected, size*3/2))}
}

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
	l.tickets = slices.CompactFunc(byRank(l.tickets), func(a, b ticket) bool { return a.rank == b.rank })
	if len(l.tickets) >= l.size {
		l.tickets = l.tickets[:l.size]
		l.bar = l.tickets[l.size-1].rank
	}
	return l.tickets
}

// byRank returns a sorted copy. Ranks are random, so dealing them into as many bins leaves next to nothing to compare.
func byRank(tickets []ticket) []ticket {
	n := len(tickets)
	if n == 0 {
		return tickets
	}
	typical := max(tickets[0].rank, tickets[n/2].rank, tickets[n-1].rank)
	bin := func(t *ticket) int { return max(0, min(n-1, int(float64(n)*(1-typical/(t.rank+typical))))) }
	starts, sorted := make([]int32, n+1), make([]ticket, n)
	for i := range tickets {
		starts[bin(&tickets[i])]++
	}
	for i := range n {
		starts[i+1] += starts[i]
	}
	for i := range tickets {
		start := &starts[bin(&tickets[i])]
		*start--
		sorted[*start] = tickets[i]
	}
	for i := range n {
		if own := sorted[starts[i]:starts[i+1]]; len(own) > 1 {
			slices.SortFunc(own, func(a, b ticket) int {
				if a.rank != b.rank {
					return cmp.Compare(a.rank, b.rank)
				}
				return slices.Compare(a.position[:], b.position[:])
			})
		}
	}
	return sorted
}
