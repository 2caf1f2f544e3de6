package terminal

import (
	"regexp"
	"sync"

	"fineprint.example/fineprint/internal/view/escape"
)

// A spreadsheet may pass over spaces and quotes before a formula's sign, and takes the wide signs for the plain ones.
// Where the semicolon parts the columns, as in much of Europe, a cell starts after each of those too.
var formulaStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|;)([\s\pZ\p{Cf}"]*[-=+@－＝＋＠])`)
})

// cell makes text one line that no spreadsheet runs as a formula, by an apostrophe before whatever could start one.
func cell(s string) string { return formulaStart().ReplaceAllString(escape.Line(s), "$1'$2") }
