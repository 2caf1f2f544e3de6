package diff

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// quantity is a number with its unit, or a date, at line[from:to].
type quantity struct {
	from, to int
	kind     ValueKind
}

var (
	numericDate = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?(T.*)?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d|\d\d?:\d\d(:\d\d)?([ap]m)?|\d\d?([ap]m|h\d\d))$`)
	})
	dayOrYear = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d\d?(st|nd|rd|th|er)?|\d{4})$`) })
)

// dateSigns follow the year, the month and the day in Chinese and Japanese.
const dateSigns = "年月日"

// scanner reads the tokens of a line. Places outside the line hold the empty token.
type scanner []string

func (s scanner) at(i int) string {
	if i < 0 || i >= len(s) {
		return ""
	}
	return s[i]
}

// skip returns the first place from i on that holds none of the fillers, each of which may stand there once.
func (s scanner) skip(i int, fillers ...string) int {
	for _, filler := range fillers {
		if s.at(i) == filler {
			i++
		}
	}
	return i
}

// quantities finds the amounts and dates of a line, in order.
func quantities(line string) []quantity {
	var all []quantity
	s := scanner(tokens(line))
	for i, offset := 0, 0; i < len(s); {
		end, kind := s.date(i), Date
		if end == i {
			end, kind = s.amount(i)
		}
		found, from := end > i, offset
		for end = max(end, i+1); i < end; i++ {
			offset += len(s[i])
		}
		if found {
			all = append(all, quantity{from, offset, kind})
		}
	}
	return all
}

// date returns the end of the date or time that starts at i, or i: "2 January 2027", "Jan. 2, 2027", "18:00 Uhr".
func (s scanner) date(i int) int {
	token := s[i]
	digit, kind := startsWithDigit(token), wordKind(token)
	switch {
	case kind == weekdayWord && len(token) > 3:
		return i + 1
	case digit && numericDate().MatchString(token):
		if next := s.skip(i+1, " "); wordKind(s.at(next)) == clockWord {
			return next + 1
		}
		return i + 1
	case !digit && (kind != monthWord || strings.Contains(dateSigns, token)):
		return i
	}
	end, months, numbers := i, 0, 0
	for at := i; numbers+months < 6; at = s.skip(end, ".", ",", " ", "de", "of", " ") {
		if wordKind(s.at(at)) == monthWord {
			months++
		} else {
			if numbers == 3 || !startsWithDigit(s.at(at)) || !dayOrYear().MatchString(s[at]) {
				break
			}
			numbers++
		}
		end = at + 1
	}
	// Alone, 日 counts days and 年 years.
	if months == 0 || numbers == 0 || months == 1 && strings.Contains(dateSigns, s[end-1]) {
		return i
	}
	// "Section 16 may change" and "15. May I cancel?" hold no date.
	if words := strings.Join(s[i:end], ""); numbers == 1 && (strings.Contains(words, "may") || strings.HasSuffix(words, ". May")) {
		return i
	}
	return end
}

// amount returns the end of the amount that starts at i, or i: "9,90 €", "USD 12", "-5 %", "thirty days".
func (s scanner) amount(i int) (int, ValueKind) {
	at, kind := i, Number
	if (s[i] == "-" || s[i] == "−") && (i == 0 || s[i-1] == " ") {
		at++
	}
	if wordKind(s.at(at)) == currencyWord {
		at, kind = s.skip(at+1, ".", " "), Money
	}
	end := at + 1
	spelled := wordKind(s.at(at)) == numberWord
	switch {
	case spelled && (s.at(at-1) == "-" || wordKind(s.at(at-2)) == numberWord):
		return i, kind // the tail of a longer number
	case spelled:
		for wordKind(s.at(end+1)) == numberWord && (s[end] == "-" || s[end] == " ") {
			end += 2
		}
	case s.at(at) == "(" && startsWithDigit(s.at(at+1)) && s.at(at+2) == ")" && unitKind(s.at(s.unit(at+3))) != Number:
		end += 2 // "thirty (30) days"
	case !startsWithDigit(s.at(at)):
		return i, kind
	}
	if s.at(end) == "," && s.at(end+1) == "-" {
		end += 2
	}
	if kind == Money {
		return end, kind
	}
	unit := s.unit(end)
	if kind = unitKind(s.at(unit)); kind != Number {
		return unit + 1, kind
	}
	if spelled {
		return i, kind
	}
	// The unit may be written against the number, as in "50GB".
	suffix := strings.TrimLeftFunc(s[at], func(r rune) bool { return !unicode.IsLetter(r) })
	if kind = unitKind(suffix); kind == Number && len(suffix) > 2 {
		return i, kind // an id
	}
	return end, kind
}

// unit returns where the unit would stand for a number that ends at i.
func (s scanner) unit(i int) int {
	i = s.skip(i, " ", "-")
	if word := strings.ToLower(s.at(i)); word == "business" || word == "working" || word == "calendar" {
		return s.skip(i+1, " ")
	}
	return i
}

// essence is the same for the spellings of one quantity, such as "six years" and "(6) year".
func essence(text string) string {
	var out strings.Builder
	for i, token := range bareWords(text) {
		switch lower := strings.ToLower(token); {
		case token == "(" || token == ")" || token == "," || token == "." || token == "-" && i > 0:
		case wordKind(token) == numberWord:
			out.WriteString(spelledNumbers()[lower] + " ")
		case wordKind(token) == unitWord && len(token) > 2 && !strings.Contains(token, "B"):
			out.WriteString(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(lower, "s"), "en"), "e") + " ")
		default:
			out.WriteString(token + " ")
		}
	}
	return out.String()
}

func unitKind(token string) ValueKind {
	if token != "" && strings.Contains(dateSigns, token) {
		return Measure
	}
	switch wordKind(token) {
	case currencyWord:
		return Money
	case percentWord:
		return Percentage
	case unitWord:
		return Measure
	case clockWord:
		return Date
	default:
		return Number
	}
}
