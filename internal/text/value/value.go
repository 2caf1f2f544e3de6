// Package value knows amounts and dates as people write them: where they stand in a line, what they measure, and
// whether two spellings mean the same. A unit or currency that it does not know is left as a word beside a number.
package value

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Kind says what a value measures. The kinds are in the order of their weight for a reader.
type Kind int

// The kinds of value.
const (
	Money Kind = iota
	Percentage
	Measure // a number with any other unit, such as a period
	Date    // or a time of day
	Number
)

// Value is a date, or a number with its unit and period, at line[From:To].
type Value struct {
	From, To int
	Kind     Kind
}

// Find returns the values of a line, in order.
func Find(line string) []Value {
	var all []Value
	s := scanner(Tokens(line))
	for i, offset := 0, 0; i < len(s); {
		end, kind := i, Date
		if s.mayOpen(i) {
			if end = s.date(i); end == i {
				end, kind = s.amount(i)
			}
		}
		found, from := end > i, offset
		for end = max(end, i+1); i < end; i++ {
			offset += len(s[i])
		}
		if found {
			all = append(all, Value{from, offset, kind})
		}
	}
	return all
}

var (
	numericDate = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?(T.*)?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/(\d\d?/|20)\d\d|\d\d\.\d\d\.\d\d|\d\d?:\d\d(:\d\d)?([ap]m)?|\d\d?([ap]m|h\d\d))$`)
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

// mayOpen rules out most tokens of a text at little cost.
func (s scanner) mayOpen(i int) bool {
	switch token := s[i]; token {
	case " ", ",", ".":
		return false
	case "-", "−", "(":
		return true
	default:
		return RoleOf(token) != Plain || HasDigit(token) || s.at(i+1) == "$"
	}
}

// date returns the end of the date or time that starts at i, or i: "2 January 2027", "Jan. 2, 2027", "18:00 Uhr".
func (s scanner) date(i int) int {
	token := s[i]
	digit, role := StartsWithDigit(token), RoleOf(token)
	switch {
	case role == Weekday && len(token) > 3:
		return i + 1
	case digit && numericDate().MatchString(token):
		if next := s.skip(i+1, " "); RoleOf(s.at(next)) == Clock {
			return next + 1
		}
		return i + 1
	case !digit && (role != Month || strings.Contains(dateSigns, token)):
		return i
	}
	end, months, numbers := i, 0, 0
	for at := i; numbers+months < 6; at = s.skip(end, ".", ",", " ", "de", "of", " ") {
		if RoleOf(s.at(at)) == Month {
			months++
		} else {
			if numbers == 3 || !StartsWithDigit(s.at(at)) || !dayOrYear().MatchString(s[at]) {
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

// amount returns the end of the amount that starts at i, or i: "9,90 €", "USD 12 per month", "-5 %", "thirty days".
func (s scanner) amount(i int) (int, Kind) {
	at, kind := i, Number
	if (s[i] == "-" || s[i] == "−") && (i == 0 || s[i-1] == " ") {
		at++
	}
	if s.at(at+1) == "$" && len(s[at]) <= 3 && strings.TrimFunc(s[at], unicode.IsUpper) == "" {
		at++ // "US$", "R$"
	}
	if RoleOf(s.at(at)) == Currency {
		at, kind = s.skip(at+1, ".", " "), Money
	}
	end := at + 1
	token := s.at(at)
	spelled := RoleOf(token) == Numeral
	switch digits := strings.IndexFunc(token, unicode.IsDigit); {
	case spelled && (s.at(at-1) == "-" || RoleOf(s.at(at-2)) == Numeral):
		return i, kind // the tail of a longer number
	case spelled:
		for RoleOf(s.at(end+1)) == Numeral && (s[end] == "-" || s[end] == " ") {
			end += 2
		}
		if s.at(end+1) == "(" && StartsWithDigit(s.at(end+2)) && s.at(end+3) == ")" {
			end += 4 // "thirty (30) days"
		}
	case token == "(" && StartsWithDigit(s.at(at+1)) && s.at(at+2) == ")" && unitKind(s.at(s.unit(at+3))) != Number:
		end += 2 // in a language whose numerals are not known
	case digits > 1 && RoleOf(token[:digits]) == Currency:
		kind = Money // "CHF12"
	case digits != 0:
		return i, kind
	}
	if (s.at(end) == "," || s.at(end) == ".") && (s.at(end+1) == "-" || s.at(end+1) == "–") {
		end += 2
	}
	if kind == Money {
		if next := s.skip(end, " "); len(s.at(next)) == 3 && RoleOf(s[next]) == Currency && unicode.IsUpper(rune(s[next][0])) && !s.numberFollows(next) {
			end = next + 1 // "$5 CAD"
		} else if RoleOf(s.at(next)) == Scale {
			end = next + 1
		}
		return s.period(end), kind
	}
	unit := s.unit(end)
	// In "Room 12 $90" the sign belongs to the number that it touches.
	if kind = unitKind(s.at(unit)); kind != Number && (kind != Money || unit == end || !StartsWithDigit(s.at(unit+1))) {
		return s.period(unit + 1), kind
	}
	if spelled {
		return i, Number
	}
	// The unit may be written against the number, as in "50GB".
	suffix := strings.TrimLeftFunc(token, func(r rune) bool { return !unicode.IsLetter(r) })
	switch kind = unitKind(suffix); {
	case kind != Number:
		return s.period(end), kind
	case len(suffix) > 2, s.at(at-1) == "-" && strings.ContainsFunc(s.at(at-2), unicode.IsLetter):
		return i, kind // an id, such as "4f2a91" or "A-100"
	}
	return s.period(end), kind
}

func (s scanner) numberFollows(i int) bool { return StartsWithDigit(s.at(s.skip(i+1, " "))) }

// unit returns where the unit would stand for a number that ends at i.
func (s scanner) unit(i int) int {
	i = s.skip(i, " ", "-")
	if slices.Contains([]string{"business", "working", "calendar"}, strings.ToLower(s.at(i))) {
		return s.skip(i+1, " ")
	}
	return i
}

// period returns the end of what an amount that ends at i is counted by: "/mo", " per user per month", " monthly".
func (s scanner) period(i int) int {
	for range 3 {
		at := s.skip(i, " ")
		next := s.skip(at+1, " ")
		word := s.at(next)
		isWord := strings.ContainsFunc(word, unicode.IsLetter) && !StartsWithDigit(word) && (RoleOf(word) != Currency || !s.numberFollows(next))
		switch link := strings.ToLower(s.at(at)); {
		case RoleOf(link) == Period:
			i = at + 1
		case isWord && (link == "per" || link == "/" && (next == at+1 || RoleOf(word) == Unit)),
			RoleOf(word) == Unit && slices.Contains(periodLinks, link):
			i = next + 1
			for i < next+3 && isHan(word) && isHan(s.at(i)) { // each character is a token
				i++
			}
		default:
			return i
		}
	}
	return i
}

func isHan(token string) bool {
	return strings.ContainsFunc(token, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

func unitKind(token string) Kind {
	if token != "" && strings.Contains(dateSigns, token) {
		return Measure
	}
	switch RoleOf(token) {
	case Currency:
		return Money
	case Percent:
		return Percentage
	case Unit, Scale:
		return Measure
	case Clock:
		return Date
	default:
		return Number
	}
}
