package terminal

import (
	"slices"
	"strconv"
	"strings"

	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/view/words"
)

const (
	// longLine is the length from which an edited line is shown once, cut down to its changed words.
	longLine = 200
	// terminalValues is how many values are listed above a change.
	terminalValues = 20
)

// Diff returns a candidate for a terminal. It shows all that changed, and ends with the commands that decide.
func Diff(r words.Review, color bool) string {
	out := &screen{color: color}
	change := diff.Compare(r.Accepted, r.Proposed)
	pages := words.PagesOf(r.State.Site)
	out.line(run{bold, r.Title()}, run{dim, "  " + r.Address()})
	out.say("It " + r.Finding(change))
	if deadline := r.Deadline(); !deadline.IsZero() {
		out.say("Decide by " + words.Moment(deadline) + ", or what we publish from it stops being confirmed.")
	}
	printNotes(r, out, change)
	if len(change.Moves) > 0 && change.Shape != diff.Replacement {
		out.heading("Numbers and dates")
		for _, v := range change.Moves[:min(len(change.Moves), terminalValues)] {
			out.line(run{text: "  "}, run{yellow, words.Movement(v.Move)}, run{text: strings.TrimRight("  "+pages.Whereabouts(v), " ")})
		}
		if rest := len(change.Moves) - terminalValues; rest > 0 {
			out.say("  and " + words.Number(rest) + " more")
		}
	}
	if notes := r.ClaimNotes(); len(notes) > 0 {
		out.heading("Our claims")
		for _, note := range notes {
			out.line(run{ink(words.Pick(note.Alarm, string(red), "")), words.Pick(note.Alarm, "! ", "  ") + note.Id + ": " + note.Text})
		}
	}
	out.change(change, pages)
	out.line()
	out.say("To accept (add --cosmetic if the meaning is the same), or to reject a bad read:")
	out.line(run{bold, "  " + words.Command("accept", r.Reference())})
	out.line(run{bold, "  " + words.Command("reject", r.Reference())})
	return out.text.String()
}

func printNotes(r words.Review, out *screen, change diff.Change) {
	if lead, rest := words.ShapeNote(change.Shape); lead != "" {
		out.line(run{yellow, lead}, run{text: " " + rest})
	}
	if extent := r.Extent(change); extent != "" {
		out.say(extent)
	}
	if r.State.Pending.Edited {
		out.line(run{red, "Its branch was edited by hand."}, run{text: " What follows is the text as it was read."})
	}
	if r.State.Pending.Unstable {
		out.line(run{yellow, "This page flips between versions."},
			run{text: " To end that, drop the lines that alternate with ignore or exclude, or set language or a more exact url."})
	}
	for _, note := range r.SiteNotes() {
		out.say(note)
	}
	if rules := r.IgnoreRules(); rules != "" {
		out.say("Some lines change on every read. To stop watching them, add this " + r.WherePutRules() + " sources/" + r.State.ID + ".toml:")
		for line := range strings.Lines(rules) {
			out.say("  " + strings.TrimSuffix(line, "\n"))
		}
	}
}

func (s *screen) heading(text string) {
	s.line()
	s.line(run{bold, text})
}

func (s *screen) change(change diff.Change, pages words.Pages) {
	for _, page := range change.Pages {
		if page.OnlyShared() {
			continue
		}
		if page.Path != "" {
			s.heading(words.StatusLabel(page.Status) + ": " + pages.Name(page.Path))
		} else {
			s.line()
		}
		for _, hunk := range page.Hunks {
			if !slices.ContainsFunc(hunk.Rows, func(row diff.Row) bool { return row.Op != diff.Same && !row.Shared }) {
				continue
			}
			first := hunk.Rows[0]
			s.line(run{cyan, strings.TrimSpace("@@ line " + strconv.Itoa(max(first.NewLine, first.OldLine)) + " @@ " + hunk.Heading)})
			for _, row := range hunk.Rows {
				if !row.Shared {
					s.row(row)
				}
			}
		}
	}
	for _, edit := range change.Shared {
		s.heading("The same edit on " + words.Count(len(edit.Paths), "page") + words.Pick(edit.Alike, ", in lines like this", "") + ": " + words.ListOf(edit.Paths, 0, pages.Name))
		s.row(edit.Row)
	}
}

func (s *screen) row(row diff.Row) {
	switch row.Op {
	case diff.Same:
		s.line(run{dim, "  " + words.FirstWords(row.New, words.ContextBytes)})
	case diff.Removed:
		s.line(run{red, "- " + row.Old})
	case diff.Added:
		s.line(run{green, "+ " + row.New})
	case diff.MovedOut:
		s.line(run{cyan, "< " + words.FirstWords(row.Old, words.ContextBytes)}, run{dim, "  (moved away)"})
	case diff.MovedIn:
		s.line(run{cyan, "> " + words.FirstWords(row.New, words.ContextBytes)}, run{dim, "  (moved here)"})
	case diff.Edited:
		if max(words.Length(row.Old), words.Length(row.New)) >= longLine && !words.Rewritten(row) {
			s.words(row.Spans)
			return
		}
		s.side("- ", red, diff.Removed, row.Spans)
		s.side("+ ", green, diff.Added, row.Spans)
	}
}

// side prints one version of an edited line.
func (s *screen) side(sign string, color ink, op diff.Op, spans []diff.Span) {
	runs := []run{{color, sign}}
	for _, span := range spans {
		switch span.Op {
		case diff.Same:
			runs = append(runs, run{color, words.WithBreaks(span.Text)})
		case op:
			runs = append(runs, run{color + inverse, words.WithBreaks(span.Text)})
		}
	}
	s.line(runs...)
}

// words prints both versions in one line, with the marks of git's word diff.
func (s *screen) words(spans []diff.Span) {
	runs := []run{{yellow, "~ "}}
	for _, span := range words.InContext(spans) {
		switch text := words.WithBreaks(span.Text); span.Op {
		case diff.Removed:
			runs = append(runs, run{red, "[-" + text + "-]"})
		case diff.Added:
			runs = append(runs, run{green, "{+" + text + "+}"})
		default:
			runs = append(runs, run{text: text})
		}
	}
	s.line(runs...)
}
