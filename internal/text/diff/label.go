package diff

import (
	"cmp"
	"strings"

	"fineprint.example/fineprint/internal/text/value"
)

// labelBytes is about how much of a sentence a label quotes on each side of its value.
const labelBytes = 70

// label says what an entry belongs to.
func (e entry) label() string {
	place := e.place
	if e.standsOut {
		place = ""
	}
	return joinLabel(ending(place, 2*labelBytes), ending(e.item, 2*labelBytes), opening(e.column, 2*labelBytes))
}

// labels says what each value of an entry belongs to. In a sentence that is the words around it, as far as the next
// value of its kind, since beyond that they are about another thing.
func (e entry) labels(values []value.Value) []string {
	labels := make([]string, len(values))
	whole := e.label()
	if len(values) == 1 && e.form != sentence && len(e.text) <= maxWhole {
		return []string{whole}
	}
	from, to := make([]int, len(values)), make([]int, len(values))
	var first, last [value.Number + 1]int // of each kind, plus one
	number, _ := cutNumbering(e.text)
	for i, v := range values {
		from[i], to[i] = len(number), len(e.text)
		if before := last[v.Kind] - 1; before >= 0 {
			from[i], to[before] = values[before].To, v.From
		} else {
			first[v.Kind] = i + 1
		}
		last[v.Kind] = i + 1
	}
	words := func(from, to int) string {
		if text := strings.Trim(e.text[from:to], " .,;:()~•*-–—/|…。、"); hasWord(text) {
			return text
		}
		return ""
	}
	before := func(i int) string { return words(max(from[i], values[i].From-2*labelBytes), values[i].From) }
	after := func(i int) string { return words(values[i].To, min(to[i], values[i].To+2*labelBytes)) }
	for i, v := range values {
		// The words between two values belong to the second if the first has words before it and the last none after.
		lead, trail := before(first[v.Kind]-1), after(last[v.Kind]-1)
		var own string
		switch ahead, behind := ending(before(i), labelBytes), opening(after(i), labelBytes/2); {
		case trail == "":
			if own = cmp.Or(ahead, ending(lead, labelBytes)); ahead != "" && len(ahead) <= len("and") {
				// A mere "to" says too little, and the words before the first value would speak of that one.
				own = ending(words(max(len(number), v.From-2*labelBytes), v.From), labelBytes)
			}
		case lead == "":
			own = opening(cmp.Or(after(i), trail), labelBytes)
		case ahead == "" || behind == "":
			own = ahead + behind
		default:
			own = ahead + " … " + behind
		}
		labels[i] = joinLabel(whole, own)
	}
	return labels
}

// opening keeps about the first n bytes of s.
func opening(s string, n int) string {
	if len(s) <= n {
		return s
	}
	s = s[:n]
	if space := strings.LastIndexByte(s, ' '); space > n/2 {
		s = s[:space]
	}
	return strings.ToValidUTF8(s, "") + " …"
}

// ending keeps about the last n bytes of s.
func ending(s string, n int) string {
	if len(s) <= n {
		return s
	}
	s = s[len(s)-n:]
	if space := strings.IndexByte(s, ' '); space < n/2 {
		s = s[space+1:]
	}
	return "… " + strings.ToValidUTF8(s, "")
}
