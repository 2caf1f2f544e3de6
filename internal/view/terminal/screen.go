// Package terminal writes plain text, with colours if asked: a candidate, the status, the log and the digest.
//
// Every string in its input is taken to be hostile, ids and names included. What a function returns is ready to print.
package terminal

import (
	"strings"

	"fineprint.example/fineprint/internal/view/escape"
	"fineprint.example/fineprint/internal/view/words"
)

// ink is the parameter of an ANSI colour sequence.
type ink string

const (
	bold   ink = "1"
	dim    ink = "2"
	red    ink = "31"
	green  ink = "32"
	yellow ink = "33"
	cyan   ink = "36"
	// inverse is added to a colour.
	inverse ink = ";7"
)

// run is a stretch of a line in one ink, or in none.
type run struct {
	ink  ink
	text string
}

// screen gathers the lines of a terminal's output.
type screen struct {
	color bool
	text  strings.Builder
}

// line makes its runs inert together, since a workflow command could be spelled across two of them.
func (s *screen) line(runs ...run) {
	var pending strings.Builder
	for _, r := range runs {
		text := strings.ReplaceAll(r.text, "\n", " ")
		if !s.color || r.ink == "" || text == "" {
			pending.WriteString(text)
			continue
		}
		s.text.WriteString(escape.Plain(pending.String()) + "\x1b[" + string(r.ink) + "m" + escape.Plain(text) + "\x1b[0m")
		pending.Reset()
	}
	s.text.WriteString(escape.Plain(pending.String()) + "\n")
}

func (s *screen) say(text string) { s.line(run{text: text}) }

// maxColumn is the widest that a column grows; a longer cell pushes only its own row.
const maxColumn = 48

func pad(s string, width int) string { return s + strings.Repeat(" ", max(width-words.Length(s), 0)+2) }
