package report

import (
	"strconv"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/record"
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
		s.text.WriteString(Plain(pending.String()) + "\x1b[" + string(r.ink) + "m" + Plain(text) + "\x1b[0m")
		pending.Reset()
	}
	s.text.WriteString(Plain(pending.String()) + "\n")
}

func (s *screen) say(text string) { s.line(run{text: text}) }

// maxColumn is the widest that a column grows; a longer cell pushes only its own row.
const maxColumn = 48

func pad(s string, width int) string { return s + strings.Repeat(" ", max(width-length(s), 0)+2) }

// StatusText returns a status for a terminal, with the sources that need attention first.
func StatusText(s record.Status, color bool) string {
	out := screen{color: color}
	groups := byUrgency(s)
	out.line(run{bold, overview(s, groups)})
	if len(s.Sources) == 0 {
		out.say("Add one with: fineprint add URL")
		return out.text.String()
	}
	const claimsTitle = "CLAIMS CONFIRMED"
	idWidth, stateWidth := len("SOURCE"), len("STATE")
	for i := range s.Sources {
		idWidth = max(idWidth, min(length(s.Sources[i].ID), maxColumn))
		stateWidth = max(stateWidth, min(length(situation(&s.Sources[i])), maxColumn))
	}
	out.line()
	out.line(run{dim, pad("SOURCE", idWidth) + pad("STATE", stateWidth) + pad(claimsTitle, 0) + "LAST GOOD READ (UTC)"})
	inks := [...]ink{unconfirmed: red, inReview: yellow, failing: red, unaccepted: cyan, quiet: green}
	for u, group := range groups {
		for _, source := range group {
			out.line(run{text: pad(source.ID, idWidth)}, run{inks[u], pad(situation(source), stateWidth)},
				run{text: pad(claimsCount(source), len(claimsTitle)) + stamp(source.LastGoodRead)})
			for _, note := range details(source) {
				out.say("  " + note)
			}
			if p := source.Pending; p != nil {
				next := "  version " + p.Version.Short() + ": " + command("diff", source.ID)
				if p.Pull != nil {
					next += ", or pull request " + strconv.Itoa(*p.Pull)
				}
				out.line(run{dim, next})
			}
		}
	}
	return out.text.String()
}

// LogText returns events for a terminal, one a line, in the order given.
func LogText(events []record.Event, color bool) string {
	out := screen{color: color}
	width := 0
	for _, e := range events {
		width = max(width, min(length(e.Source), maxColumn))
	}
	inks := map[topic]ink{problems: red, mismatches: red, lapses: red, failures: red, changes: yellow, expiries: yellow, recoveries: green, decisions: green}
	for _, e := range events {
		out.line(run{dim, e.At.UTC().Format(time.RFC3339) + "  "}, run{bold, pad(e.Source, width)}, run{inks[topicOf(e, false)], EventText(e)},
			run{dim, pick(e.Type == record.EventProposed, " Version "+e.Version.Short()+".", "") +
				pick(e.Pull != 0, " Pull request "+strconv.Itoa(e.Pull)+".", "")})
	}
	return out.text.String()
}
