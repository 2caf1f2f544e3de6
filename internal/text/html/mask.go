package html

import (
	"regexp"
	"strings"
	"sync"

	"fineprint.example/fineprint/internal/text/value"
)

// masked stands in the margin for a token that says nothing, and that may be new in each reply.
const masked = "#"

// selfMoving matches a clock, a counter or the name of a server. The group "it" is the part that moves.
// Each needs its words: "Open 9:00 to 17:00" and "Up to 100 visitors" say something.
var selfMoving = sync.OnceValue(func() []*regexp.Regexp {
	const count = `(?P<it>\d[\d.,]*[km]?)`
	var all []*regexp.Regexp
	for _, pattern := range []string{
		// A time to the second is a clock's, with the date before it.
		`(?P<it>((\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}|\d\d? \pL{3,9} \d{4}|\pL{3,9} \d\d?, \d{4})(T|,? | at ))?\d\d?:\d\d:\d\d([.,]\d+)?( ?[ap]m)?)`,
		`(time (is|now)|(current|server|local) time|it is (now|currently)|(generated|rendered)( at| on)?)\b[^\d.]{0,12}(?P<it>\d.{0,30}?\d?:\d\d( ?[ap]m)?)`,
		`(generated|created|rendered|loaded|served|processed|executed|took|time)( in|:)? (?P<it>\d[\d.,]*) ?(ms|s|secs?|seconds)\b`,
		count + ` (\pL+ )?(queries|ago)\b`,
		`^\W*` + count + ` (page ?)?(views|visits|visitors|hits|likes|followers|shares|comments)\W*$`,
		count + ` ((guests?|visitors?|users?|members?|people) (and \S+ \pL+ )?(are )?(currently )?online|(people|others) (are )?(viewing|watching))`,
		`(^|\W)(views|visits|visitors?( number| no\.?)?|hits|online( now)?)(: ?| #)` + count + `\W*$`,
		`you are visitor \D{0,8}` + count,
		`\b((request|ray|trace|correlation|build|server|session|node|instance|transaction)[ _-]?id|served by|build|server|host|node|pod|trace|commit)\b[ :=#]+(?P<it>[\w.-]*\d[\w.-]*)\W*$`,
	} {
		all = append(all, regexp.MustCompile("(?i)"+pattern))
	}
	return all
})

// selfMovingWords spare most lines those expressions: each of them needs one.
var selfMovingWords = []string{
	":", "time", " in ", "took", "queries", "ago", "view", "visit", "hits", "likes", "followers", "shares", "comments", "online",
	"watching", "id", "serve", "build", "host", "node", "pod", "trace", "commit",
}

// mask hides the ids, counters and clocks in a line of the margin, so that the margin of a page stands still when
// the page does.
func mask(line string) string {
	if !value.HasDigit(line) {
		return line
	}
	line = maskTokens(line)
	const maxBytes = 160 // a longer line is a sentence
	if len(line) > maxBytes || value.HoldsPrice(line) && !strings.Contains(line, " in ") {
		return line
	}
	lower := strings.ToLower(line)
	for _, word := range selfMovingWords {
		if strings.Contains(lower, word) {
			return maskSelfMoving(line)
		}
	}
	return line
}

func maskSelfMoving(line string) string {
	for _, pattern := range selfMoving() {
		it := 2 * pattern.SubexpIndex("it")
		matches := pattern.FindAllStringSubmatchIndex(line, -1)
		for i := len(matches) - 1; i >= 0; i-- {
			line = line[:matches[i][it]] + masked + line[matches[i][it+1]:]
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
	return len(word) >= minRandom && longest >= minRandom/2 && (switches >= 4 || switches >= 2 && isMixedCase && longest >= minRandom)
}
