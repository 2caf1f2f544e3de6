package terminal

import (
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/history"
)

func TestWatchedTextStaysTextInTheLogAndInASearch(t *testing.T) {
	const hostile = "a\x1b[2J\r\n::error::b ##[error]c"
	log := []history.LogEntry{{Name: hostile, Event: record.Event{Source: hostile, Type: record.EventProblem, Detail: hostile, By: hostile}}}
	found := []history.Found{{ID: hostile, Name: hostile, URL: hostile, Lines: []history.Hit{{Page: hostile, Line: hostile}}}}
	query := history.ParseQuery("error #")
	for _, color := range []bool{false, true} {
		for _, output := range []string{Log(log, record.Links{}, color), LogCSV(log, record.Links{}), Search(found, query, color)} {
			for _, live := range []string{"\x1b[2J", "\n::", "##["} {
				if strings.Contains(output, live) {
					t.Errorf("%q is live in %q", live, output)
				}
			}
		}
	}
}
