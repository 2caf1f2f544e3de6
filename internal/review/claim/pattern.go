package claim

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/value"
)

// maxValue bounds what a careless pattern can copy from a page into the ledger.
const maxValue = 300

// readPattern looks at every match that takes numbers whole. They must all mean the same.
func readPattern(c record.Claim, text record.Text) (record.Reading, error) {
	pattern, err := regexp.Compile("(?m)" + c.Pattern)
	if err != nil {
		return record.Reading{}, fmt.Errorf("the pattern of claim %q: %w", c.ID, err)
	}
	var reading record.Reading
	var first string
	for _, page := range text {
		for _, match := range pattern.FindAllStringSubmatchIndex(page.Text, -1) {
			group := match[min(2, len(match)-2):]
			if group[0] == group[1] || value.CutsNumber(page.Text, match[0], match[1], group[0], group[1]) {
				continue
			}
			read := spaced(page.Text[group[0]:group[1]])
			switch meaning := value.Meaning(read); {
			case read == "":
			case !reading.Found:
				first = meaning
				reading = record.Reading{Found: true, Value: clip(read), Agrees: meaning == value.Meaning(spaced(c.Says))}
			case meaning != first:
				reading.Other, reading.Agrees = clip(read), false
				return reading, nil
			}
		}
	}
	return reading, nil
}

func spaced(s string) string { return strings.Join(strings.Fields(norm.NFC.String(s)), " ") }

// clip returns a copy, so that a reading does not keep a whole page in memory.
func clip(s string) string { return strings.Clone(strings.ToValidUTF8(s[:min(len(s), maxValue)], "")) }
