package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	gitdiff "github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// match says that a[old] and b[new] are the same item.
type match struct{ old, new int }

// item is a line or word, by a number that stands for it, and its place.
type item struct{ id, at int }

// maxAligned is the most items that the library is given at once. Its time grows with their square, and its only
// other bound is a clock, which would make the result depend on the machine.
const maxAligned = 4_000

// align returns a common subsequence of a and b, in order.
func align(a, b []string) []match {
	ids := make(map[string]int, len(a))
	number := func(all []string) []item {
		items := make([]item, len(all))
		for i, s := range all {
			id, known := ids[s]
			if !known {
				id = len(ids)
				ids[s] = id
			}
			items[i] = item{id, i}
		}
		return items
	}
	return alignItems(make([]match, 0, min(len(a), len(b))), number(a), number(b))
}

func alignItems(matches []match, x, y []item) []match {
	for len(x) > 0 && len(y) > 0 && x[0].id == y[0].id {
		matches, x, y = append(matches, match{x[0].at, y[0].at}), x[1:], y[1:]
	}
	tail := 0
	for tail < min(len(x), len(y)) && x[len(x)-1-tail].id == y[len(y)-1-tail].id {
		tail++
	}
	tailX, tailY := x[len(x)-tail:], y[len(y)-tail:]
	x, y = x[:len(x)-tail], y[:len(y)-tail]
	// What only one side holds can match nothing.
	inX, inY := places(x), places(y)
	x = slices.DeleteFunc(x, func(it item) bool { return inY[it.id] == 0 })
	y = slices.DeleteFunc(y, func(it item) bool { return inX[it.id] == 0 })
	switch {
	case len(x) == 0:
	case len(x)+len(y) <= maxAligned:
		matches = shortestEdit(matches, x, y)
	default:
		middle := pivot(x, y)
		matches = alignItems(alignItems(matches, x[:middle.old], y[:middle.new]), x[middle.old:], y[middle.new:])
	}
	for i := range tail {
		matches = append(matches, match{tailX[i].at, tailY[i].at})
	}
	return matches
}

// places holds the index of each item plus one, or -1 for an item that repeats.
func places(items []item) map[int]int {
	all := make(map[int]int, len(items))
	for i, it := range items {
		if all[it.id] == 0 {
			all[it.id] = i + 1
		} else {
			all[it.id] = -1
		}
	}
	return all
}

// pivot finds where to cut both sides in two: at an item near the middle that each holds once. The median of those
// is not one that has moved.
func pivot(x, y []item) match {
	var once []match
	inX, inY := places(x), places(y)
	for i := len(x)/4 + 1; i < len(x)*3/4; i++ {
		if id := x[i].id; inX[id] > 0 && inY[id] > 0 {
			once = append(once, match{i, inY[id] - 1})
		}
	}
	if len(once) == 0 {
		return match{len(x) / 2, len(y) / 2}
	}
	slices.SortFunc(once, func(a, b match) int { return cmp.Compare(a.new, b.new) })
	return once[len(once)/2]
}

func shortestEdit(matches []match, x, y []item) []match {
	asLines := func(items []item) string {
		var text []byte
		for _, it := range items {
			text = append(strconv.AppendInt(text, int64(it.id), 36), '\n')
		}
		return string(text)
	}
	// With no timeout the library takes no short cut.
	for _, run := range gitdiff.DoWithTimeout(asLines(x), asLines(y), 0) {
		switch n := strings.Count(run.Text, "\n"); run.Type {
		case diffmatchpatch.DiffDelete:
			x = x[n:]
		case diffmatchpatch.DiffInsert:
			y = y[n:]
		case diffmatchpatch.DiffEqual:
			for i := range n {
				matches = append(matches, match{x[i].at, y[i].at})
			}
			x, y = x[n:], y[n:]
		}
	}
	return matches
}
