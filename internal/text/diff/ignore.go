package diff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"fineprint.example/fineprint/internal/record"
)

const (
	maxRuleBytes = 300
	minIDBytes   = 6
)

// IgnoreRule returns an expression for "ignore" that matches two readings of one line, where they differ only in
// a counter, an id or a time. It is anchored and keeps all other words, so that any other edit of the line shows
// again. There is none for a price or a percentage, nor for a line that nothing would tell from a real value.
func IgnoreRule(a, b string) (pattern string, ok bool) {
	x, y := strings.Split(a, " "), strings.Split(b, " ")
	if a == b || len(x) != len(y) || max(len(a), len(b)) > maxRuleBytes || !slices.Equal(prices(a), prices(b)) {
		return "", false
	}
	// When a time moves, so will the date beside it.
	dated := datedFields(a)
	timeMoved := false
	for i := range x {
		timeMoved = timeMoved || dated[i] && x[i] != y[i]
	}
	parts := make([]string, len(x))
	recognisable := false
	for i := range x {
		switch {
		case timeMoved && dated[i]:
			parts[i] = datePattern(x[i])
			recognisable = recognisable || strings.Count(x[i], ":") >= 2
		case x[i] == y[i]:
			parts[i] = regexp.QuoteMeta(x[i])
			recognisable = recognisable || hasWord(x[i]) && wordKind(strings.TrimFunc(x[i], unicode.IsPunct)) == plainWord
		case i > 0 && hasDigit(x[i-1]) && wordKind(x[i]) == unitWord && wordKind(y[i]) == unitWord:
			parts[i] = `\pL+`
		default:
			var telling bool
			if parts[i], telling = fieldPattern(x[i], y[i]); parts[i] == "" {
				return "", false
			}
			recognisable = recognisable || telling
		}
	}
	pattern = "^" + strings.Join(parts, " ") + "$"
	rule, err := regexp.Compile(pattern)
	if err != nil || !recognisable || !rule.MatchString(a) || !rule.MatchString(b) {
		return "", false
	}
	return pattern, true
}

func prices(line string) []string {
	var all []string
	for _, q := range quantities(line) {
		if q.kind <= Percentage || q.kind == Number && hasCents(line[q.from:q.to]) {
			all = append(all, line[q.from:q.to])
		}
	}
	return all
}

// datedFields says, for each of a line's space-separated fields, whether it is part of a date or time.
func datedFields(line string) []bool {
	fields := strings.Split(line, " ")
	dated := make([]bool, len(fields))
	for i, field := range fields {
		dated[i] = wordKind(strings.TrimRight(field, ",.")) == weekdayWord
	}
	for _, q := range quantities(line) {
		for i := strings.Count(line[:q.from], " "); q.kind == Date && i <= strings.Count(line[:q.to], " "); i++ {
			dated[i] = true
		}
	}
	return dated
}

// datePattern frees the digits and the names of days and months in a field.
func datePattern(field string) string {
	var pattern strings.Builder
	for field != "" {
		digits := len(field) - len(strings.TrimLeft(field, "0123456789"))
		letters := len(field) - len(strings.TrimLeftFunc(field, unicode.IsLetter))
		n := max(digits, letters)
		if n == 0 {
			n = strings.IndexFunc(field+"0", func(r rune) bool { return unicode.IsLetter(r) || '0' <= r && r <= '9' })
		}
		switch kind := wordKind(field[:n]); {
		case digits > 0:
			pattern.WriteString(`\d+`)
		case kind == monthWord || kind == weekdayWord || kind == clockWord:
			pattern.WriteString(`\pL+`)
		default:
			pattern.WriteString(regexp.QuoteMeta(field[:n]))
		}
		field = field[n:]
	}
	return pattern.String()
}

// fieldPattern matches two readings of a counter or id, such as "id=4f2a91" and "id=c07b3e". It is empty for
// anything else. It is telling if it could not match a bare number.
func fieldPattern(a, b string) (pattern string, telling bool) {
	const numberRunes = "0123456789.,"
	const idRunes = numberRunes + "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-+/"
	outside := func(r rune) bool { return !strings.ContainsRune(idRunes, r) }
	// The readings part within a run of id characters; what lies around that run must be the same.
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	prefix := strings.TrimRight(a[:at], idRunes)
	cut := func(s string) (middle, suffix string) {
		s = s[len(prefix):]
		middle = strings.TrimRight(s[:strings.IndexFunc(s+" ", outside)], ".,")
		return middle, s[len(middle):]
	}
	x, suffix := cut(a)
	y, other := cut(b)
	shortest, longest := min(len(x), len(y)), max(len(x), len(y))
	unit := strings.TrimLeft(x, numberRunes)
	switch {
	case suffix != other || shortest == 0 || !hasDigit(x+y):
		return "", false
	case len(unit) <= 2 && unit == strings.TrimLeft(y, numberRunes):
		pattern = `\d[\d.,]*` + regexp.QuoteMeta(unit)
	case shortest < minIDBytes:
		return "", false
	case strings.Trim(x+y, "0123456789abcdef-") == "" && shortest == longest:
		pattern, telling = fmt.Sprintf(`[0-9a-f-]{%d}`, longest), longest >= 2*minIDBytes
	default:
		pattern = fmt.Sprintf(`[\w.,+/-]{%d,%d}`, shortest-2, longest+2)
	}
	return regexp.QuoteMeta(prefix) + pattern + regexp.QuoteMeta(suffix), telling || hasWord(prefix+suffix)
}

// IgnoreRules returns a rule for each line that reads differently in all three texts of a source, and is a
// counter, id or time. No rule matches a line of the last text that did not move.
func IgnoreRules(first, second, third record.Text) []string {
	const most = 10
	type line struct{ path, text string }
	earlier := map[line]string{}
	for _, page := range Compare(first, second).Pages {
		for row := range page.Changes() {
			if row.Op == Edited {
				earlier[line{page.Path, row.New}] = row.Old
			}
		}
	}
	var rules []string
	tried := map[string]bool{}
	for _, page := range Compare(second, third).Pages {
		for row := range page.Changes() {
			oldest, moved := earlier[line{page.Path, row.Old}]
			if row.Op != Edited || !moved || oldest == row.New || len(tried) == most {
				continue
			}
			pattern, ok := IgnoreRule(row.Old, row.New)
			if !ok || tried[pattern] {
				continue
			}
			tried[pattern] = true
			if !matchesSteadyLine(regexp.MustCompile(pattern), page.Path, second, third) {
				rules = append(rules, pattern)
			}
		}
	}
	return rules
}

func matchesSteadyLine(rule *regexp.Regexp, path string, before, after record.Text) bool {
	old, _ := before.Page(path)
	now, _ := after.Page(path)
	matched := map[string]bool{}
	for _, line := range splitLines(old) {
		if rule.MatchString(line) {
			matched[line] = true
		}
	}
	return slices.ContainsFunc(splitLines(now), func(line string) bool { return matched[line] })
}
