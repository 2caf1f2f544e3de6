package extract

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"
)

// maxStampChars is the length up to which a line can be a stamp.
const maxStampChars = 140

var stamps = sync.OnceValue(func() (patterns struct{ copyright, visitors, audience, server *regexp.Regexp }) {
	patterns.copyright = regexp.MustCompile(`(?i)(©|\bcopyright( \(c\))?) ?(\pL[\pL .,&-]{0,40})?(19|20)\d\d|(19|20)\d\d ?©`)
	patterns.visitors = regexp.MustCompile(`(?i)\d (guests?|visitors?|gäste|besucher|invités?|visiteurs?|invitados|visitantes|visitatori|ospiti|gości|bezoekers)` +
		`( \S+){0,4} (online|en ligne|en línea)`)
	patterns.audience = regexp.MustCompile(`(?i)^\W*[\d.,]+k? ?((users?|people|members?) online|(page ?)?views|visits|visitors|aufrufe|vues|visitas)\W*$|` +
		`^(page ?views|views|visits|visitors?|hits|besucher|visiteurs|visitas|you are visitor)( \S+)?:? ?#?[\d.,]+$`)
	patterns.server = regexp.MustCompile(`(?i)^\W*((request|ray|trace|correlation|build|server|node)[ -]?id\b|served by\b|` +
		`(build|server|host|node|commit)\b:? ?\S*\d\S*$|(page )?(generated|rendered|loaded) in [\d.,]+ ?(ms|s|sec|seconds)\b)`)
	return patterns
})

// stamp recognises the short lines that move by themselves: the copyright year, a visitor counter, the name of
// the build or server. Most could be a value in the content, and count only outside it.
func (s *survey) stamp(i int32, outside bool) reason {
	b := &s.boxes[i]
	if !b.block || b.holds&hasDigit == 0 || b.chars > maxStampChars || b.holds&hasHeading != 0 || !s.isParagraph(i) {
		return kept
	}
	if outside && b.names&nameCounter != 0 && b.chars < proseChars/2 {
		return whyStamp
	}
	last := i > s.lastProse || i == s.lastProse && b.holds&hasCopyright != 0
	if !outside && (!last || b.node.DataAtom == atom.Li && b.holds&hasCopyright == 0) {
		return kept
	}
	line := s.wordsOf(i)
	if !outside && !containsAny(strings.ToLower(line), []string{"©", "copyright", "online", "ligne", "línea"}) {
		return kept
	}
	switch patterns := stamps(); {
	case patterns.copyright.MatchString(line) && countNumbers(line) <= 2:
		return whyCopyright
	case patterns.visitors.MatchString(line), outside && (patterns.audience.MatchString(line) || patterns.server.MatchString(line)):
		return whyStamp
	}
	return kept
}

func countNumbers(line string) (count int) {
	for i := range len(line) {
		if isDigit(line[i]) && (i == 0 || !isDigit(line[i-1])) {
			count++
		}
	}
	return count
}
