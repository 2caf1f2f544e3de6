package diff

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"fineprint.example/fineprint/internal/text/value"
)

// A text does not mark its headings, so the cards of a price list are found from what repeats: each has a price in
// a line of the same shape, lines that all of them have, and near the price a short line of its own, its name.

// card is what a line stands under.
type card struct {
	// name joins the few lines that may be its name, of which nearest is the one next to its price.
	name, nearest string
	// term is the line that says which of the card's prices this is, such as "Yearly".
	term string
	// isCard is false under a mere heading, where a line that says what it is needs no name.
	isCard bool
}

// textLine is a line outside tables.
type textLine struct {
	text string // with the parts of a price that stand on the lines around it
	term string
	wording
	valued, priced bool
	title          bool // it could be a name
	wall           bool // prose or a table, which ends a card
	part           bool // of the price on the line before or after it
}

// cardReader finds the cards of one page.
type cardReader struct {
	lines []textLine
	// shapes holds the lines that have a value, by their words.
	shapes map[key][]int
	// spelled counts those lines by their words and lesser numbers.
	spelled map[key]int
	// common holds the lines that card after card has, such as a button.
	common map[string]bool
	// namesByNumber holds the shapes that name cards, such as that of "Up to 5 kg".
	namesByNumber map[key]bool
	// namesBelow holds the shapes of the prices that come before their name.
	namesBelow map[key]bool
	// nameWords holds the names so far that are one word.
	nameWords map[string]bool
}

// readProse makes the entries of the lines outside tables.
func (l *layout) readProse(other []string) {
	r := cardReader{lines: l.textLines(), nameWords: map[string]bool{}}
	r.findShapes()
	r.findCommon()
	r.findNamesBelow()
	r.findTerms()
	r.findShapes()
	r.dropBadges(other)
	r.findNamesByNumber()
	places := map[string]*Place{}
	for n, in := range r.cards() {
		line := r.lines[n]
		if l.places[n] != nil {
			continue
		}
		if in.isCard {
			if places[in.name] == nil {
				places[in.name] = &Place{Name: in.name}
			}
			l.places[n] = places[in.name]
		}
		in.term = line.term
		// What both versions have holds no move unless it is short and has a number. The number in a name holds none.
		isName := line.title && line.valued && (r.namesByNumber[line.words] || r.names(n, in, l.places))
		if (l.states[n] == changed || line.valued) && !line.part && !isName {
			l.addLine(n, line.text, in)
		}
	}
}

// names reports whether a line, such as "Fibre 100", is the name of its card or of the table below it.
func (r *cardReader) names(n int, in card, places []*Place) bool {
	text := r.lines[n].text
	isName := in.isCard && in.nearest == text || n+1 < len(places) && places[n+1].InTable()
	return isName && !value.HoldsYear(text) && weightiestKind(findValues(text)) != value.Date
}

// findTerms gives each bare price the line that says which it is, if all cards have that, and makes it part of the
// price's shape. Any bare value takes a line above it that ends in a colon.
func (r *cardReader) findTerms() {
	isBare := func(n int) bool {
		return n < len(r.lines) && r.lines[n].valued && r.lines[n].count == 0 && !r.namesBelow[r.lines[n].words]
	}
	isCommon := func(n int) bool { return n < len(r.lines) && r.common[r.lines[n].text] }
	for n := 1; n < len(r.lines); n++ {
		if !isBare(n) || !r.lines[n].priced && !strings.HasSuffix(r.lines[n-1].text, ":") {
			continue
		}
		prices := []int{n} // that take turns with common lines
		for next := r.after(n); isCommon(next) && isBare(next+1) && r.lines[next+1].priced; next = r.after(next + 1) {
			prices = append(prices, next+1)
		}
		// The terms stand below if the line after the last price is more like one than the line before the first.
		last := r.after(prices[len(prices)-1])
		unlike := func(at int) int {
			extra := strings.Count(r.lines[at].text, " ") - strings.Count(r.lines[r.after(n)].text, " ")
			return max(extra, -extra)
		}
		below := len(prices) > 1 && isCommon(last) && (!isCommon(n-1) || unlike(last) < unlike(n-1))
		for _, n = range prices {
			term := n - 1
			if below {
				term = r.after(n)
			}
			if line := &r.lines[n]; isCommon(term) {
				line.term = strings.TrimSuffix(r.lines[term].text, ":")
				line.words, line.count, line.title = line.words.with(keyOf(line.term)), 1, false
			}
		}
	}
}

func (r *cardReader) findShapes() {
	r.shapes, r.spelled = map[key][]int{}, map[key]int{}
	for n, line := range r.lines {
		if line.valued {
			r.shapes[line.words] = append(r.shapes[line.words], n)
			r.spelled[line.unitless]++
		}
	}
}

func (l *layout) textLines() []textLine {
	lines := make([]textLine, len(l.lines))
	for n, text := range l.lines {
		line := &lines[n]
		line.text = strings.TrimSpace(text)
		if line.wall = l.places[n] != nil || len(text) > shortLine || l.states[n] == far; line.wall || line.part {
			continue
		}
		var values []value.Value
		if value.HasDigit(text) {
			if n > 0 && value.StartsWithDigit(text) && value.RoleOf(lines[n-1].text) == value.Currency {
				line.text, lines[n-1] = lines[n-1].text+" "+line.text, textLine{text: lines[n-1].text, part: true}
			}
			values = findValues(line.text)
		}
		// "$9" may go on with "per month".
		for next := n + 1; len(values) > 0 && next < min(n+4, len(lines)) && l.places[next] == nil && len(l.lines[next]) <= maxWhole; next++ {
			joined := line.text + " " + l.lines[next]
			more := findValues(joined)
			// "Monthly" may be the term of the next price, and "$" its sign.
			opensNext := startsSentence(l.lines[next]) && !strings.Contains(l.lines[next], " ")
			if value.RoleOf(l.lines[next]) == value.Currency {
				opensNext = next+1 < len(lines) && value.StartsWithDigit(l.lines[next+1])
			}
			if opensNext || len(more) != len(values) || more[len(more)-1].To <= len(line.text) {
				break
			}
			line.text, values, lines[next].part = joined, more, true
		}
		if line.valued = len(values) > 0; line.valued {
			line.wording = wordingOf(line.text, values)
			line.priced = slices.ContainsFunc(values, func(v value.Value) bool { return isPrice(line.text, v) })
		}
		// A line that opens with one of several numbers is a rating or a measurement.
		line.title = !line.priced && isTitle(line.text) && (len(values) < 2 || values[0].From > 0)
	}
	return lines
}

// isPrice is true for money, and for a rate that stands alone.
func isPrice(text string, v value.Value) bool {
	return v.Kind == value.Money || v.Kind == value.Percentage && v.To-v.From == len(text)
}

// isTitle reports whether a line could be a name: a few words that are no sentence and no item of a list.
func isTitle(line string) bool {
	const mostWords = 16
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(line, "# "))
	last, _ := utf8.DecodeLastRuneInString(line)
	second, _ := utf8.DecodeRuneInString(line[min(utf8.RuneLen(first), len(line)):])
	return len(line) <= shortLine && hasWord(line) && strings.Count(line, " ") < mostWords && value.IsWordRune(first) &&
		(!unicode.IsLower(first) || unicode.IsUpper(second) || !strings.Contains(line, " ")) &&
		!strings.ContainsRune(".,;!?。、", last) && !strings.Contains(line, ": ")
}

// readsAsDescription reports whether a title is longer than names mostly are.
func readsAsDescription(title string) bool {
	return strings.Count(withoutValues(title), " ") >= 2 || !strings.Contains(title, " ") && utf8.RuneCountInString(title) > 16
}

// findCommon finds the lines that come again one card later. A name that comes again on another tab is not one:
// other lines repeat in between.
func (r *cardReader) findCommon() {
	r.common = map[string]bool{}
	previous := map[string]int{}
	lastRepeat, lastPrice := -1, -1 // where the latest stretch begins that holds something twice
	for n, line := range r.lines {
		switch at, again := previous[line.text]; {
		case line.priced:
			lastPrice = n
		case line.title:
			if again && lastPrice > at {
				r.common[line.text] = r.common[line.text] || lastRepeat < at
				lastRepeat = max(lastRepeat, at)
			}
			previous[line.text] = n
		}
	}
}

// dropBadges finds a line such as "Most popular" that came or went below a title which was followed by what now
// follows the badge. It is not the card's name.
func (r *cardReader) dropBadges(other []string) {
	follower := map[string]string{}
	for _, line := range r.lines {
		if line.title {
			follower[line.text] = ""
		}
	}
	for n := 1; n < len(other); n++ {
		if _, isTitle := follower[other[n-1]]; isTitle {
			follower[other[n-1]] = other[n]
		}
	}
	for n := 1; n+1 < len(r.lines); n++ {
		above, line, below := r.lines[n-1], r.lines[n], r.lines[n+1]
		if next := follower[above.text]; next != "" && line.title && above.title && !r.common[above.text] && next != line.text &&
			(next == below.text || below.priced && value.HoldsPrice(next)) {
			r.lines[n].title = false
		}
	}
}

// findNamesByNumber tells "Up to 5 kg" as the name of a card from "5 GB" between a name and a price: mostly, no
// other name stands above it.
func (r *cardReader) findNamesByNumber() {
	votes := map[key]int{}
	for n, line := range r.lines {
		if !line.priced {
			continue
		}
		run, _ := r.titlesAbove(n, true)
		rival := false // a line without a number that is as short as names are
		for _, at := range slices.Backward(run) {
			switch above := r.lines[at]; {
			case !above.valued:
				rival = rival || !readsAsDescription(above.text)
			case rival:
				votes[above.words]--
			default:
				votes[above.words]++
				rival = true
			}
		}
	}
	r.namesByNumber = map[key]bool{}
	for shape, n := range votes {
		r.namesByNumber[shape] = n >= 0 && len(r.shapes[shape]) > 1
	}
}

// findNamesBelow finds the cards that open with their price: a title follows each price, and the first has prose or
// nothing above it where the others have the end of a card.
func (r *cardReader) findNamesBelow() {
	r.namesBelow = map[key]bool{}
	isName := func(n int) bool { return n >= 0 && n < len(r.lines) && r.lines[n].title && !r.common[r.lines[n].text] }
	for shape, at := range r.shapes {
		below := len(at) > 1 && r.lines[at[0]].count == 0
		for i := 0; below && i < len(at); i++ {
			n := at[i]
			below = r.lines[n].priced && isName(r.after(n)) && !r.lines[r.after(n)].valued
			if i > 0 && below {
				first, above := at[0]-1, r.lines[n-1]
				below = first < 0 || r.lines[first].wall && !above.wall || r.common[above.text] && above.text != r.lines[first].text
			}
		}
		r.namesBelow[shape] = below
	}
}

// after returns the line that follows a price and its parts.
func (r *cardReader) after(n int) int {
	for n++; n < len(r.lines) && r.lines[n].part; {
		n++
	}
	return n
}

// titlesAbove returns the lines above a price that may name it, the nearest first. closed says that the card before
// ends just above them, so that they all belong to this one.
func (r *cardReader) titlesAbove(n int, withNumbers bool) (run []int, closed bool) {
	const reach = 12
	for at := n - 1; at >= max(n-reach, 0); at-- {
		switch line := r.lines[at]; {
		case line.priced, line.wall && (len(run) > 0 || isRow(line.text)):
			return run, false
		case r.common[line.text] && len(run) > 0:
			return run, true
		case r.common[line.text], !line.title:
		case !line.valued || withNumbers || r.namesByNumber[line.words] || len(r.shapes[line.words]) == 1:
			if run = append(run, at); line.valued && r.namesByNumber[line.words] {
				return run, false
			}
		}
	}
	return run, false
}

// nameOf returns the name of the card whose price is on this line, and the line on which the name starts.
func (r *cardReader) nameOf(n int) (in card, start int, ok bool) {
	if r.namesBelow[r.lines[n].words] {
		name := r.lines[r.after(n)].text
		return card{name: name, nearest: name}, n, true
	}
	run, closed := r.titlesAbove(n, false)
	if len(run) == 0 {
		return card{}, 0, false
	}
	// "Choose Basic" and "Everything in Basic" are about the card before.
	if own := slices.DeleteFunc(slices.Clone(run), func(at int) bool {
		words := strings.Fields(r.lines[at].text)
		return slices.ContainsFunc(words[1:], func(word string) bool { return r.nameWords[word] })
	}); len(own) > 0 {
		closed, run = closed || own[len(own)-1] != run[len(run)-1], own
	}
	// Else it is the nearest, or the one above that if the nearest reads like a description.
	if nearest := r.lines[run[0]]; !closed || len(run) > 3 || len(nearest.text) > maxWhole/2 {
		keep := 1
		if readsAsDescription(nearest.text) || nearest.valued {
			keep = min(2, len(run))
		}
		run = run[:keep]
	}
	var names []string
	for _, at := range slices.Backward(run) {
		name := strings.Trim(withoutStars(r.lines[at].text), "#: ")
		if names = append(names, name); !strings.Contains(name, " ") {
			r.nameWords[name] = true
		}
	}
	return card{name: joinLabel(slices.Compact(slices.Clone(names))...), nearest: names[len(names)-1]}, run[len(run)-1], true
}

// cards returns what each line stands under.
func (r *cardReader) cards() []card {
	all := make([]card, len(r.lines))
	var open card
	var heading string
	opener, longest := -1, 0 // the line of the open card's first price, and the most lines that a card has had after that
	for n, line := range r.lines {
		if line.priced && !r.continues(n, opener) {
			if in, start, ok := r.nameOf(n); ok {
				if in.isCard = !r.inList(n); in.isCard && opener >= 0 {
					longest = max(longest, start-opener)
				}
				for at := start; at < n; at++ {
					all[at] = in
				}
				open, opener = in, n
			}
		}
		// Nothing marks the end of the last card, but it is about as long as the others.
		if opener >= 0 && !r.repeatsAfter(opener) && (line.wall || n-opener > longest+2) && !r.isRepeat(n) || isRow(line.text) {
			open, opener = card{}, -1
		}
		if line.title && !line.valued && !r.common[line.text] {
			heading = line.text
		}
		if all[n] = open; opener < 0 || !open.isCard && !line.priced {
			all[n] = card{name: heading, nearest: heading}
		}
	}
	return all
}

func (r *cardReader) isRepeat(n int) bool {
	return r.lines[n].priced && r.shapes[r.lines[n].words][0] < n
}

// next returns the first line after this one that has its shape, or -1.
func (r *cardReader) next(n int) int {
	same := r.shapes[r.lines[n].words]
	if i, _ := slices.BinarySearch(same, n); i+1 < len(same) {
		return same[i+1]
	}
	return -1
}

// repeatsAfter reports whether another card of this kind follows closely.
func (r *cardReader) repeatsAfter(opener int) bool {
	const longestCard = 40
	next := r.next(opener)
	return next >= 0 && next-opener <= longestCard
}

// continues reports whether a price, such as "Extra seat: $5", belongs to the open card although titles stand between:
// it has words, and takes turns with the cards' first prices.
func (r *cardReader) continues(n, opener int) bool {
	line := r.lines[n]
	if opener < 0 || line.count == 0 || line.words == r.lines[opener].words {
		return false
	}
	same, openers := r.shapes[line.words], r.shapes[r.lines[opener].words]
	i, _ := slices.BinarySearch(same, n)
	if next := r.next(opener); next >= 0 {
		return n < next && r.next(n) > next
	}
	return i > 0 && same[i-1] < opener && same[i-1] > openers[0]
}

// inList reports whether a price says what it is for, as does the one before or after it: "Pizza 9 €".
func (r *cardReader) inList(n int) bool {
	const reach = 4
	saysWhat := func(line textLine) bool { return line.count > 0 && r.spelled[line.unitless] == 1 }
	if !saysWhat(r.lines[n]) {
		return false
	}
	for at := max(n-reach, 0); at < min(n+reach+1, len(r.lines)); at++ {
		if at != n && r.lines[at].priced && saysWhat(r.lines[at]) {
			return true
		}
	}
	return false
}
