package diff

import (
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/text/value"
)

// match pairs the unmatched entries that share one key.
func (c *valueChange) match(by int) {
	if !slices.Contains(c.oldPartners, 0) || !slices.Contains(c.newPartners, 0) {
		return
	}
	// Where a number or a place may differ, nothing else on the page may be like the two, matched or not.
	amongAll := by >= wordsKey
	olds, news := byKey(c.old.entries, c.oldPartners, by, amongAll), byKey(c.now.entries, c.newPartners, by, amongAll)
	var samePlace func(a, b string) bool
	var retitled map[[2]string]bool
	for k, is := range olds {
		js := news[k]
		if len(is) != len(js) || c.oldPartners[is[0]] != 0 || c.newPartners[js[0]] != 0 {
			continue
		}
		a, b := &c.old.entries[is[0]], &c.now.entries[js[0]]
		switch {
		case len(is) > 1:
			if by != exactKey || !c.keepOrder(is, js) {
				continue
			}
		case by == wordsKey && !isSameSentence(a.text, b.text):
			continue
		case by == nearPlaceKey && a.form == cell && isThreshold(a.item) && a.item != b.item:
			continue
		case by == nearPlaceKey && !readsAsDescription(a.nearest):
		case by >= nearPlaceKey && a.place != b.place && (!a.standsOut || !b.standsOut || a.form == cell):
			if samePlace == nil {
				samePlace, retitled = c.samePlace(), c.retitled(olds, news)
			}
			if !samePlace(a.place, b.place) && !retitled[[2]string{a.place, b.place}] {
				continue
			}
		}
		for n, i := range is {
			c.oldPartners[i], c.newPartners[js[n]] = js[n]+1, i+1
		}
	}
}

func byKey(entries []entry, partners []int, by int, withMatched bool) map[key][]int {
	groups := map[key][]int{}
	for i := range entries {
		if k := entries[i].keys[by]; k != 0 && (withMatched || partners[i] == 0) {
			groups[k] = append(groups[k], i)
		}
	}
	return groups
}

// keepOrder reports whether entries that only their order tells apart can be trusted to have kept it.
func (c *valueChange) keepOrder(is, js []int) bool {
	var olds, news []string
	for n, i := range is {
		a, b := c.old.entries[i], c.now.entries[js[n]]
		if a.above != b.above {
			return false
		}
		olds, news = append(olds, a.text), append(news, b.text)
	}
	return !shifted(olds, news)
}

// shifted reports whether a value left one place and shows in another, as all do when one is put in before them.
func shifted(olds, news []string) bool {
	if slices.Equal(olds, news) {
		return false
	}
	a, b := meanings(olds...), meanings(news...)
	left := map[string]bool{}
	for i := range a {
		if i >= len(b) || a[i] != b[i] {
			left[a[i]] = true
		}
	}
	for i := range b {
		if (i >= len(a) || a[i] != b[i]) && left[b[i]] {
			return true
		}
	}
	return false
}

// meanings returns those of the values of some texts. A text with no value stands for itself.
func meanings(texts ...string) (all []string) {
	for _, text := range texts {
		values := findValues(text)
		for _, v := range values {
			all = append(all, value.Meaning(text[v.From:v.To]))
		}
		if len(values) == 0 {
			all = append(all, text)
		}
	}
	return all
}

// isSameSentence reports whether two sentences with the same words and other values are about one thing. Few words
// are not enough for that where all values differ: "Up to 2 kg $5" and "Up to 5 kg $9" are two offers.
func isSameSentence(a, b string) bool {
	olds, news := meanings(a), meanings(b)
	keepsOne := len(olds) > 0 && len(news) > 0 && (olds[0] == news[0] || olds[len(olds)-1] == news[len(news)-1])
	return (keepsOne || wordingOf(b, findValues(b)).count >= enoughWords) && !shifted([]string{a}, []string{b})
}

// isThreshold reports whether the price in a row's name is most of that name, as in "Orders over $50".
func isThreshold(name string) bool {
	return value.HoldsPrice(name) && wordingOf(name, findValues(name)).count < enoughWords
}

// retitled finds the tables that have another title, and most of their numbers still.
func (c *valueChange) retitled(olds, news map[key][]int) map[[2]string]bool {
	const leastKept = 3
	kept, changed := map[[2]string]int{}, map[[2]string]int{}
	for k, is := range olds {
		if js := news[k]; len(is) == 1 && len(js) == 1 {
			a, b := c.old.entries[is[0]], c.now.entries[js[0]]
			if titles := [2]string{a.place, b.place}; a.text != b.text {
				changed[titles]++
			} else if a.form == cell && value.HasDigit(a.text) {
				kept[titles]++
			}
		}
	}
	same := map[[2]string]bool{}
	for titles, n := range kept {
		same[titles] = n >= leastKept && n > changed[titles]
	}
	return same
}

// samePlace returns a test of whether two names can be those of one card or table. They can if they differ only in a
// date, or if one is a line that both versions have and that names nothing in the other: then a line has come
// between the name and the values, or gone from there.
func (c *valueChange) samePlace() func(old, now string) bool {
	idleLines := func(l *layout) map[string]bool {
		idle := map[string]bool{"": true}
		for _, line := range l.lines {
			idle[line] = true
		}
		for _, e := range l.entries {
			if e.place != "" && !e.standsOut || e.form == cell {
				for part := range strings.SplitSeq(e.place, " · ") {
					delete(idle, part)
				}
			}
		}
		idle[""] = true
		return idle
	}
	oldIdle, newIdle := idleLines(c.old), idleLines(c.now)
	undated := func(name string) string {
		if value.HoldsYear(name) {
			return withoutValues(name)
		}
		return name
	}
	// only returns the parts of one name that the other lacks.
	only := func(a, b string) []string {
		others := strings.Split(b, " · ")
		return slices.DeleteFunc(strings.Split(a, " · "), func(part string) bool { return slices.Contains(others, part) })
	}
	return func(old, now string) bool {
		return undated(old) == undated(now) ||
			!slices.ContainsFunc(only(old, now), func(part string) bool { return !newIdle[part] }) ||
			!slices.ContainsFunc(only(now, old), func(part string) bool { return !oldIdle[part] })
	}
}
