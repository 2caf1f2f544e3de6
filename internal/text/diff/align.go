package diff

import (
	"slices"
	"sort"
)

// budget is how many more steps a comparison may spend on work that grows faster than its input.
type budget int

func newBudget() *budget {
	steps := budget(60_000_000)
	return &steps
}

// spend takes steps from the budget, unless too few are left.
func (b *budget) spend(steps int) bool {
	if int(*b) < steps {
		return false
	}
	*b -= budget(steps)
	return true
}

// match says that a[old] and b[new] are the same item.
type match struct{ old, new int }

// item is a string that both sides hold, by a number that stands for it, and its place.
type item struct{ id, at int }

// maxEdits bounds the search for a shortest edit, whose memory is the square of it.
const maxEdits = 1500

// align returns a common subsequence of a and b: a longest one unless they are too tangled to search.
func align(a, b []string, work *budget) []match {
	var matches []match
	head, tail := 0, 0
	for head < len(a) && head < len(b) && a[head] == b[head] {
		matches = append(matches, match{head, head})
		head++
	}
	for tail < len(a)-head && tail < len(b)-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	if x, y := common(a[head:len(a)-tail], b[head:len(b)-tail], head); len(x) > 0 {
		middle, ok := shortestEdit(x, y, work)
		if !ok {
			middle = anchored(x, y, work)
		}
		matches = append(matches, middle...)
	}
	for ; tail > 0; tail-- {
		matches = append(matches, match{len(a) - tail, len(b) - tail})
	}
	return matches
}

// common drops the strings that only one side holds, since they can match nothing.
func common(a, b []string, offset int) (x, y []item) {
	if len(a) == 0 || len(b) == 0 {
		return nil, nil
	}
	ids := make(map[string]int, len(a))
	for i, s := range a {
		ids[s] = i
	}
	inBoth := make([]bool, len(a))
	for i, s := range b {
		if id, ok := ids[s]; ok {
			inBoth[id] = true
			y = append(y, item{id, offset + i})
		}
	}
	for i, s := range a {
		if id := ids[s]; inBoth[id] {
			x = append(x, item{id, offset + i})
		}
	}
	return x, y
}

// shortestEdit is Myers's greedy search. reach[d][i] is how far into x a path with d edits gets on the
// diagonal 2i-d.
func shortestEdit(x, y []item, work *budget) ([]match, bool) {
	var reach [][]int32
	// start returns where the path to reach[d][i] stands after its last edit, and which path it extends.
	start := func(d, i int) (at, from int) {
		switch {
		case d == 0:
			return 0, 0
		case i == 0 || i < d && reach[d-1][i-1] < reach[d-1][i]:
			return int(reach[d-1][i]), i
		default:
			return int(reach[d-1][i-1]) + 1, i - 1
		}
	}
	for d := range maxEdits {
		reach = append(reach, make([]int32, d+1))
		for i := range d + 1 {
			first, _ := start(d, i)
			at, diagonal := first, 2*i-d
			for at < len(x) && at-diagonal < len(y) && x[at].id == y[at-diagonal].id {
				at++
			}
			if !work.spend(1 + at - first) {
				return nil, false
			}
			reach[d][i] = int32(at)
			if at < len(x) || at-diagonal < len(y) {
				continue
			}
			var matches []match
			for back := d; back >= 0; back-- {
				first, from := start(back, i)
				for at := int(reach[back][i]) - 1; at >= first; at-- {
					matches = append(matches, match{x[at].at, y[at-(2*i-back)].at})
				}
				i = from
			}
			slices.Reverse(matches)
			return matches, true
		}
	}
	return nil, false
}

// anchored matches the n-th occurrence of each item with its n-th on the other side, keeps the most of those
// that are in order, and searches only between them.
func anchored(x, y []item, work *budget) []match {
	places := map[int][]int{}
	for j, it := range y {
		places[it.id] = append(places[it.id], j)
	}
	var candidates []match
	for i, it := range x {
		if left := places[it.id]; len(left) > 0 {
			candidates = append(candidates, match{i, left[0]})
			places[it.id] = left[1:]
		}
	}
	var matches []match
	var next match
	for _, anchor := range append(longestRising(candidates), match{len(x), len(y)}) {
		if anchor.old > next.old && anchor.new > next.new {
			between, _ := shortestEdit(x[next.old:anchor.old], y[next.new:anchor.new], work)
			matches = append(matches, between...)
		}
		if anchor.old < len(x) {
			matches = append(matches, match{x[anchor.old].at, y[anchor.new].at})
		}
		next = match{anchor.old + 1, anchor.new + 1}
	}
	return matches
}

// longestRising returns the longest subsequence whose new places rise.
func longestRising(matches []match) []match {
	var ends []int // ends[n] is the match that ends the best subsequence of length n+1
	previous := make([]int, len(matches))
	for i, m := range matches {
		n := sort.Search(len(ends), func(n int) bool { return matches[ends[n]].new > m.new })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	rising := make([]match, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		rising[n] = matches[ends[n]]
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return rising
}
