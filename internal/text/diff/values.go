package diff

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// ValueKind says what a value measures. The kinds are in the order of their weight for a reader.
type ValueKind int

// The kinds of value.
const (
	Money ValueKind = iota
	Percentage
	Measure // a number with any other unit, such as a period
	Date    // or a time of day
	Number
)

// Value is a number or date that moved, with its unit. Old is empty for an amount that came, and New for one that
// went.
type Value struct {
	Kind     ValueKind
	Old, New string
	// Label says what it belongs to: its table row, the words before it, or the line above.
	Label string
	Path  string // of the page
	Count int    // how often it moved; a price counts as the same only under one label
}

const (
	// maxValueBytes is how much changed text is searched for values.
	maxValueBytes = 2 << 20
	labelBytes    = 70
)

// values lists what moved on the changed pages.
func values(pages []Page) []Value {
	var all []Value
	places := map[Value]int{}
	left := maxValueBytes
	for _, page := range pages {
		if page.Status != PageChanged {
			continue
		}
		for _, hunk := range page.Hunks {
			above := hunk.Heading
			for _, row := range hunk.Rows {
				if size := len(row.Old) + len(row.New); row.Op != Same && size <= left {
					left -= size
					for _, value := range rowValues(row, above) {
						key := value
						if value.Kind >= Date || value.Kind == Measure && value.rank() > 0 {
							key.Label = ""
						}
						at, seen := places[key]
						if !seen {
							at, places[key] = len(all), len(all)
							value.Path = page.Path
							all = append(all, value)
						}
						all[at].Count++
					}
				}
				if !bareValue(row.New) {
					above = row.New
				}
			}
		}
	}
	all = dropRelocated(all)
	slices.SortStableFunc(all, func(a, b Value) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Kind, b.Kind))
	})
	return all
}

// rank puts values that were replaced before those that came or went, and numbers without a unit last.
func (v Value) rank() int {
	switch {
	case v.Kind == Number:
		return 2
	case v.Old == "" || v.New == "":
		return 1
	}
	return 0
}

// dropRelocated drops a value that went in one place and came in another, as they do in rewritten prose. In a
// price list, the same price on another line is another offer.
func dropRelocated(all []Value) []Value {
	seen := map[[2]string]bool{}
	for _, v := range all {
		seen[[2]string{essence(v.Old), essence(v.New)}] = true
	}
	return slices.DeleteFunc(all, func(v Value) bool {
		inProse := v.Kind == Measure || strings.HasPrefix(v.Label, "…")
		return inProse && (v.Old == "" || v.New == "") && seen[[2]string{essence(v.New), essence(v.Old)}]
	})
}

// placed is a quantity, with the first and last of a row's edits that touch it.
type placed struct {
	quantity
	text        string
	first, last int
	// alone is set when little else changed with it.
	alone bool
}

func rowValues(row Row, above string) []Value {
	spans := row.Spans
	switch {
	case row.Op == Added || row.Op == Removed:
		spans = []Span{{row.Op, row.Old + row.New}}
	case row.Op != Edited || row.Shape != "":
		return nil
	}
	old, now := touched(row.Old, spans, Removed), touched(row.New, spans, Added)
	var found []Value
	unpaired := func(p placed, value Value, line string) {
		if p.kind <= Measure {
			value.Kind, value.Label = p.kind, label(line, p.quantity, above)
			found = append(found, value)
		}
	}
	for len(old) > 0 || len(now) > 0 {
		both := len(old) > 0 && len(now) > 0
		switch {
		case both && essence(old[0].text) == essence(now[0].text):
			old, now = old[1:], now[1:]
		case both && replaces(old[0], now[0], len(old) == len(now)):
			kind := min(old[0].kind, now[0].kind)
			found = append(found, Value{Kind: kind, Old: old[0].text, New: now[0].text, Label: label(row.New, now[0].quantity, above)})
			old, now = old[1:], now[1:]
		case len(now) == 0 || both && (old[0].last < now[0].first || old[0].first <= now[0].last && len(old) > len(now)):
			unpaired(old[0], Value{Old: old[0].text}, row.Old)
			old = old[1:]
		default:
			unpaired(now[0], Value{New: now[0].text}, row.New)
			now = now[1:]
		}
	}
	return found
}

// replaces reports whether one quantity took the other's place. In rewritten words, only a unit can show that.
func replaces(old, now placed, balanced bool) bool {
	together := old.first <= now.last && now.first <= old.last
	if old.kind != now.kind || old.kind == Number {
		return together && old.alone && now.alone
	}
	return together || balanced
}

// touched returns the quantities of one side of a row that its edits reach. A clause's own number is not one.
func touched(line string, spans []Span, side Op) []placed {
	type stretch struct{ from, to int }
	var edits []stretch
	at := 0
	for i, span := range spans {
		if span.Op != Same && (i == 0 || spans[i-1].Op == Same) {
			edits = append(edits, stretch{at, at})
		}
		if span.Op == Same || span.Op == side {
			at += len(span.Text)
		}
		if span.Op == side {
			edits[len(edits)-1].to = at
		}
	}
	number, _ := cutNumbering(line)
	var all []placed
	first := 0
	for _, q := range quantities(line) {
		for first < len(edits) && edits[first].to < q.from {
			first++
		}
		last := first
		for last < len(edits) && edits[last].from <= q.to {
			last++
		}
		if last > first && q.from >= len(number) {
			all = append(all, placed{q, withoutBrackets(line[q.from:q.to]), first, last - 1, edits[last-1].to-edits[first].from <= q.to-q.from+3})
		}
	}
	return all
}

func withoutBrackets(text string) string {
	return strings.Replace(strings.TrimPrefix(text, "("), ")", "", 1)
}

// label finds the words that say what a quantity is.
func label(line string, q quantity, above string) string {
	window := line[max(q.from-4*labelBytes, 0):q.from]
	if cell, _, ok := strings.Cut(line[:min(q.from, 4*labelBytes)], cellBorder); ok && hasWord(cell) {
		return opening(cell)
	}
	if before := strings.Trim(window, " :(~.…•\n"); hasWord(before) && (len(line) >= 40 || len(before) > 4) {
		return ending(before)
	}
	if after := strings.Trim(line[q.to:], " :|)~"); hasWord(after) && (len(line) >= 40 || above == "") {
		return opening(after)
	}
	return opening(above)
}

func hasWord(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }

func opening(s string) string {
	if len(s) <= labelBytes {
		return s
	}
	s = s[:labelBytes]
	if space := strings.LastIndexByte(s, ' '); space > labelBytes/2 {
		s = s[:space]
	}
	return strings.ToValidUTF8(s, "") + " …"
}

func ending(s string) string {
	if len(s) <= labelBytes {
		return s
	}
	s = s[len(s)-labelBytes:]
	if space := strings.IndexByte(s, ' '); space < labelBytes/2 {
		s = s[space+1:]
	}
	return "… " + strings.ToValidUTF8(s, "")
}
