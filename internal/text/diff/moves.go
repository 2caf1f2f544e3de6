package diff

import (
	"cmp"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/value"
)

// Move is a value that changed, came or went. Old and New are both set only where they belong to the same item and
// column.
type Move struct {
	record.Move
	Kind  value.Kind
	Path  string // of the first page that has it
	Count int    // of the places that have it under this label
	line  int    // from 1, in the new version, or in the old one for a value that is gone
}

func (m Move) paired() bool { return m.Old != "" && m.New != "" }

// Weighty is false for a period, size or number that merely came or went.
func (m Move) Weighty() bool { return m.paired() || m.Kind <= value.Percentage }

const (
	// maxMoves is the most moves of one change.
	maxMoves = 100_000
	// maxWhole is the most bytes of a cell that is shown as one value.
	maxWhole = 60
	// enoughWords say what a value is for without the help of other values.
	enoughWords = 6
)

// valueChange is what became of the values of one page.
type valueChange struct {
	old, now *layout
	tooLarge bool
	// partners holds, for each old and each new entry, its index on the other side plus one.
	oldPartners, newPartners []int
	moves                    []Move
	// successor holds the new line that each old line of a table, card or list became, and predecessor the reverse.
	// A line whose values are gone or new has -1.
	successor, predecessor map[int]int
	// told holds the new lines that have a move.
	told map[int]bool
}

// compareValues matches the entries of two versions of a page by what they belong to, wherever they stand.
func compareValues(old, now []string, rows []Row) *valueChange {
	oldLines, newLines := statesOf(rows, len(old), len(now))
	c := &valueChange{successor: map[int]int{}, predecessor: map[int]int{}, told: map[int]bool{}}
	if c.old = readLayout(old, oldLines, now); c.old != nil {
		c.now = readLayout(now, newLines, old)
	}
	if c.tooLarge = c.now == nil; c.tooLarge {
		return c
	}
	c.oldPartners, c.newPartners = make([]int, len(c.old.entries)), make([]int, len(c.now.entries))
	for by := range looseness {
		c.match(by)
	}
	var gone, fresh []loose
	for j, e := range c.now.entries {
		i := c.newPartners[j] - 1
		if i < 0 {
			fresh = append(fresh, looseValues(e)...)
			continue
		}
		was := c.old.entries[i]
		if len(old[was.line]) <= shortLine || was.form == cell {
			if oldLines[was.line] == changed || newLines[e.line] == changed {
				c.successor[was.line], c.predecessor[e.line] = e.line, was.line
			}
		}
		if moves, sure := movesBetween(was, e); sure {
			c.moves = append(c.moves, moves...)
			if len(moves) > 0 {
				c.told[e.line] = true
			}
		} else {
			gone, fresh = append(gone, looseValues(was)...), append(fresh, looseValues(e)...)
		}
	}
	for i, e := range c.old.entries {
		if c.oldPartners[i] == 0 {
			gone = append(gone, looseValues(e)...)
		}
	}
	c.addLoose(gone, fresh)
	return c
}

// movesBetween compares two versions of one entry. It is not sure of them if their values cannot be paired.
func movesBetween(a, b entry) (moves []Move, sure bool) {
	if a.text == b.text {
		return nil, true
	}
	olds, news := findValues(a.text), findValues(b.text)
	if len(olds) == len(news) && len(news) > 0 && slices.Equal(wordsAround(a.text, olds), wordsAround(b.text, news)) {
		labels := b.labels(news)
		// Values with the same label are told apart by their order alone.
		shared := map[string]int{}
		for _, label := range labels {
			shared[label]++
		}
		if len(shared) < len(labels) && shifted([]string{a.text}, []string{b.text}) {
			return nil, false
		}
		for i, v := range news {
			old, now := a.text[olds[i].From:olds[i].To], b.text[v.From:v.To]
			if b.isReference(v) || v.Kind == value.Number && b.form == sentence && shared[labels[i]] > 1 {
				continue
			}
			// As bare numbers, 1.1 and 1.10 may be two versions.
			if old != now && (v.Kind == value.Number || value.Meaning(old) != value.Meaning(now)) {
				// A period that stayed says which price this is.
				if period := periodOf(now); period != "" && period == periodOf(old) {
					labels[i], old, now = joinLabel(labels[i], period), strings.TrimSuffix(old, " "+period), strings.TrimSuffix(now, " "+period)
				}
				moves = append(moves, b.move(labels[i], withoutBrackets(old), withoutBrackets(now), min(olds[i].Kind, v.Kind)))
			}
		}
		return moves, true
	}
	switch {
	case SameWords(a.text, b.text), b.form != cell && len(olds)+len(news) == 0:
		return nil, true
	case max(len(a.text), len(b.text)) > maxWhole, min(len(olds), len(news)) > 1, value.Meaning(a.text) == value.Meaning(b.text):
		return nil, false
	case b.form == sentence && !SameWords(wordsOf(a.text), wordsOf(b.text)) && !slices.Equal(meanings(a.text), meanings(b.text)):
		return nil, false // with other words and another value, it may be another offer
	}
	return []Move{b.move(b.label(), a.text, b.text, weightiestKind(slices.Concat(olds, news)))}, true
}

// isReference reports whether a value may be the number of a clause, which moves whenever one is put in before it.
func (e entry) isReference(v value.Value) bool {
	return e.refers && strings.Trim(e.text[v.From:v.To], "0123456789.-") == ""
}

func (e entry) move(label, old, now string, kind value.Kind) Move {
	return Move{Move: record.Move{Label: label, Old: old, New: now}, Kind: kind, Count: 1, line: e.line + 1}
}

// loose is a value that has no partner.
type loose struct {
	Move
	// likeness is shared with the same value on the other side, where that has only been reworded or renamed.
	likeness [2]key
}

// looseValues leaves out dates, and bare numbers in sentences: prose is full of them.
func looseValues(e entry) []loose {
	var all []loose
	values := findValues(e.text)
	for i, label := range e.labels(values) {
		v := values[i]
		if kind := v.Kind; kind <= value.Measure && !e.isReference(v) || e.form == cell && v.To-v.From == len(e.text) {
			text := e.text[v.From:v.To]
			meaning := keyOf(value.Meaning(text))
			one := loose{Move: e.move(label, withoutBrackets(text), "", kind), likeness: [2]key{meaning, meaning}}
			if e.form == cell {
				first, _, _ := strings.Cut(e.item, " · ")
				one.likeness = [2]key{meaning.with(keyOf(cmp.Or(first, e.item))), meaning.with(keyOf(e.column))}
			}
			all = append(all, one)
		}
	}
	return all
}

// addLoose lists values as gone and new, but for those that are still there under other words.
func (c *valueChange) addLoose(gone, fresh []loose) {
	for by := range 2 {
		left := map[key]int{}
		for _, v := range gone {
			left[v.likeness[by]]++
		}
		found := map[key]int{}
		fresh = slices.DeleteFunc(fresh, func(v loose) bool {
			k := v.likeness[by]
			if found[k] == left[k] {
				return false
			}
			found[k]++
			return true
		})
		gone = slices.DeleteFunc(gone, func(v loose) bool {
			found[v.likeness[by]]--
			return found[v.likeness[by]] >= 0
		})
	}
	alone := func(partner map[int]int, l *layout, line int) {
		if _, paired := partner[line]; !paired && l.places[line] != nil {
			partner[line] = -1
		}
	}
	for _, v := range gone {
		alone(c.successor, c.old, v.line-1)
		c.moves = append(c.moves, v.Move)
	}
	for _, v := range fresh {
		alone(c.predecessor, c.now, v.line-1)
		v.Old, v.New = "", v.Old
		c.moves = append(c.moves, v.Move)
	}
}

// relation says whether two lines are versions of one item, or are known not to be. Both count from 1.
func (c *valueChange) relation(oldLine, newLine int) (same, known bool) {
	successor, hasSuccessor := c.successor[oldLine-1]
	predecessor, hasPredecessor := c.predecessor[newLine-1]
	return hasSuccessor && successor == newLine-1 || hasPredecessor && predecessor == oldLine-1, hasSuccessor || hasPredecessor
}

// annotate gives the changed rows their places.
func (c *valueChange) annotate(rows []Row) {
	for i := range rows {
		row := &rows[i]
		if row.Op == Same || c.tooLarge {
			continue
		}
		if row.OldLine > 0 {
			row.Was = c.old.places[row.OldLine-1]
		}
		if row.NewLine > 0 {
			row.Is = c.now.places[row.NewLine-1]
		}
		row.Told = row.Op == Edited && c.told[row.NewLine-1] && withoutValues(row.Old) == withoutValues(row.New)
	}
}

// rankMoves counts equal moves once. It puts pairs before what came or went, and numbers without a unit last.
func rankMoves(moves []Move) []Move {
	var ranked []Move
	places := map[record.Move]int{}
	for _, m := range moves {
		if at, seen := places[m.Move]; seen {
			ranked[at].Count++
		} else {
			places[m.Move], ranked = len(ranked), append(ranked, m)
		}
	}
	rank := func(m Move) int {
		switch {
		case m.paired() && m.Kind <= value.Measure:
			return 0
		case m.Kind <= value.Percentage:
			return 1
		case m.paired():
			return 2
		}
		return 3
	}
	slices.SortStableFunc(ranked, func(a, b Move) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Kind, b.Kind)) })
	return ranked
}
