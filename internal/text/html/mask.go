package html

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"fineprint.example/fineprint/internal/text/value"
)

// masked stands in the margin for a token that says nothing, and that may be new in each reply.
const masked = "#"

// selfMoving is a kind of clock, counter or server name. Each needs its words, since "Open 9:00 to 17:00" and "Up to
// 100 visitors" say something.
type selfMoving struct {
	// hints spare most lines the pattern, which needs one of them.
	hints []string
	// The pattern's group "it" is the part that moves.
	pattern func() *regexp.Regexp
}

func kind(hints, pattern string) selfMoving {
	return selfMoving{strings.Split(hints, ","), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + pattern) })}
}

const (
	countPattern = `(?P<it>\d[\d.,]*[km]?)`
	datePattern  = `(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}|\d\d? \pL{3,9} \d{4}|\pL{3,9} \d\d?, \d{4})`
)

var selfMovingKinds = []selfMoving{
	// A time to the second, and one that is called the present.
	kind(":0,:1,:2,:3,:4,:5", `(?P<it>(`+datePattern+`(T|,? | at ))?\d\d?:\d\d:\d\d([.,]\d+)?( ?[ap]m)?)`),
	kind(":0,:1,:2,:3,:4,:5", `(time (is|now)|(current|server|local) time|it is (now|currently)|generated|rendered)\b[^\d.]{0,12}(?P<it>(\d.{0,30}?)?\d:\d\d( ?[ap]m)?)`),
	// How long the server took.
	kind("ed in ,took ,time:", `((generated|created|rendered|loaded|served|processed|executed) in|took|time:) (?P<it>\d[\d.,]*) ?(ms|s|secs?|seconds)\b`),
	kind(" queries, ago", countPattern+` (\pL+ )?(queries|ago)\b`),
	// The audience.
	kind("views,visit,hits,likes,followers,shares,comments", `^\W*`+countPattern+` (page ?)?(views|visits|visitors|hits|likes|followers|shares|comments)\W*$`),
	kind("online,viewing,watching", countPattern+` (guests?|visitors?|users?|members?|people|others) (and \S+ \pL+ )?(are )?(currently )?(online|viewing|watching)`),
	kind("views,visit,hits,online", `((views|visits|visitors?|hits|online( now)?):|you are visitor|visitor (number|no\.?)) ?#?`+countPattern+`\W*$`),
	// Which request, build or machine it was.
	kind(" id,-id,_id,serve,build,host,node,pod,trace,commit,request",
		`\b((request|ray|trace|correlation|build|server|session|node|instance)[ _-]?id|served by|build|server|host|node|pod|trace|commit)\b`+
			`[ :=#]+(?P<it>[\w.-]*\d[\w.-]*)(\W*$| [|·•-] )`),
}

// mask hides the ids, counters and clocks in a line of the margin, so that the margin of a page stands still when
// the page does.
func mask(line string) string {
	if !value.HasDigit(line) {
		return line
	}
	line = maskTokens(line)
	const maxBytes = 160 // a longer line is a sentence
	if len(line) > maxBytes {
		return line
	}
	lower := strings.ToLower(line)
	for _, kind := range selfMovingKinds {
		if !slices.ContainsFunc(kind.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		it := 2 * kind.pattern().SubexpIndex("it")
		for _, match := range slices.Backward(kind.pattern().FindAllStringSubmatchIndex(line, -1)) {
			line = line[:match[it]] + masked + line[match[it+1]:]
		}
	}
	return line
}

func maskTokens(line string) string {
	var out strings.Builder
	copied := 0
	for start, end := 0, 0; start < len(line); start = end + 1 {
		for end = start; end < len(line) && (isLetter(line[end]) || isDigit(line[end]) || line[end] == '-' || line[end] == '_'); {
			end++
		}
		if isToken(line[start:end]) {
			out.WriteString(line[copied:start] + masked)
			copied = end
		}
	}
	if copied == 0 {
		return line
	}
	return out.String() + line[copied:]
}

func maskNumbers(words string) string {
	tokens := value.Tokens(words)
	for i, token := range tokens {
		if value.StartsWithDigit(token) {
			tokens[i] = masked
		}
	}
	return strings.Join(tokens, "")
}

// isToken reports whether a word is a machine's: a time stamp, a hash or a random id. The numbers of telephones,
// companies and bank accounts are not: they are shorter, or keep their letters apart from their digits.
func isToken(word string) bool {
	const minHex, minRandom = 7, 16
	if len(word) < minHex {
		return false
	}
	digits, switches, hex := 0, 0, true
	for i := range len(word) {
		c := word[i]
		switch {
		case isDigit(c):
			digits++
		case isLetter(c):
			hex = hex && c|0x20 <= 'f'
		case !strings.ContainsRune("-_+/=", rune(c)):
			return false
		}
		if i > 0 && (isDigit(c) && isLetter(word[i-1]) || isLetter(c) && isDigit(word[i-1])) {
			switches++
		}
	}
	if digits == len(word) { // seconds or milliseconds since 1970
		return word[0] == '1' && word[1] >= '6' && (digits == 10 || digits == 13) || digits >= minRandom
	}
	isMixedCase := word != strings.ToLower(word) && word != strings.ToUpper(word)
	if hex && !isMixedCase {
		return switches >= 2 || switches == 1 && word == strings.ToLower(word)
	}
	longest := 0
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '-' || r == '_' }) {
		longest = max(longest, len(part))
	}
	if word == strings.ToLower(word) && longest >= 10 && switches >= 3 {
		return true
	}
	return len(word) >= minRandom && longest >= minRandom/2 && (switches >= 4 || switches >= 2 && isMixedCase && longest >= minRandom)
}
