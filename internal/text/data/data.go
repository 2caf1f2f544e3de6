// Package data reads the formats that programs write for programs: JSON, YAML, XML, feeds and calendars. Each gets
// one spelling for one content. All functions take UTF-8 and return normalized lines.
package data

import (
	"fineprint.example/fineprint/internal/record"
)

// maxTextBytes bounds the text of a format that can say much in few bytes.
const maxTextBytes = 128 << 20

// Document is what a file says.
type Document struct {
	Text string
	// Margin holds comments, and what a feed or calendar says about itself.
	Margin string
	IsFeed bool
}

func tooMuchText() *record.Failure {
	return record.Fail(record.ReasonTooComplex, "The text would be longer than %d MiB.", maxTextBytes>>20)
}
