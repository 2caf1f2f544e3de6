package terminal

import (
	"slices"
	"strconv"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/view/words"
)

const (
	// longLine is the length from which an edited line is shown once, cut down to its changed words.
	longLine = 200
	// terminalMoves is how many moves are listed above a change.
	terminalMoves = 20
)

// Diff returns a candidate for a terminal. It shows all that changed, and ends with the commands that decide.
func Diff(r words.Review, color bool) string {
	out := &screen{color: color}
	change := r.Compare()
	pages := words.PagesOf(r.State.Site)
	out.line(run{bold, r.Title()}, run{dim, "  " + r.Address()})
	out.say("It " + r.Finding(change))
	if deadline := r.Deadline(); !deadline.IsZero() {
		out.say("Decide by " + words.Moment(deadline) + ", or what we publish from it stops being confirmed.")
	}
	if from := r.FormerAddress(); from != "" {
		out.line(run{yellow, "The address is new."}, run{text: " The accepted version came from " + from + "."})
	}
	out.notes(r.Notes(change, pages))
	printAdvice(r, out)
	out.moves(change.Moves, pages)
	if notes := r.ClaimNotes(change); len(notes) > 0 {
		out.heading("Our claims")
		for _, note := range notes {
			out.line(run{ink(words.Pick(note.Alarm, string(red), "")), words.Pick(note.Alarm, "! ", "  ") + note.ID + ": " + note.Text})
			if note.Quote != "" {
				out.say("    The nearest sentence: " + note.QuoteKey())
			}
		}
	}
	out.change(change, pages)
	out.line()
	out.say("To accept (add --cosmetic if the meaning is the same), or to reject a bad read:")
	out.line(run{bold, "  " + words.Command("accept", r.Reference())})
	out.line(run{bold, "  " + words.Command("reject", r.Reference())})
	return out.text.String()
}

// Comparison returns the change between any two versions of a source.
func Comparison(id string, from, to record.Sighting, texts words.Texts, color bool) string {
	out := &screen{color: color}
	change := texts.Compare()
	version := func(v record.Sighting) string {
		return v.Version.Short() + words.Pick(v.Seen.IsZero(), "", " (first seen "+words.Moment(v.Seen)+")")
	}
	out.line(run{bold, id}, run{dim, "  " + to.URL})
	out.say("From " + version(from) + " to " + version(to) + ": " + words.Size(change) + ".")
	out.notes(texts.Notes(change, nil))
	out.moves(change.Moves, nil)
	out.change(change, nil)
	return out.text.String()
}

// Passages returns the changed lines alone, those that matter most first.
func Passages(change diff.Change, pages words.Pages) string {
	out := &screen{}
	out.change(change, pages)
	return strings.TrimPrefix(out.text.String(), "\n")
}

func (s *screen) notes(notes []words.Note) {
	for _, note := range notes {
		s.line(run{yellow, note.Lead}, run{text: words.Pick(note.Lead == "", "", " ") + note.Rest})
	}
}

func (s *screen) moves(moves []diff.Move, pages words.Pages) {
	if len(moves) > 0 {
		s.heading("Numbers and dates")
	}
	for _, m := range moves[:min(len(moves), terminalMoves)] {
		s.line(run{text: "  "}, run{yellow, words.Movement(m.Move)}, run{text: strings.TrimRight("  "+pages.Whereabouts(m), " ")})
	}
	if rest := len(moves) - terminalMoves; rest > 0 {
		s.say("  and " + words.Number(rest) + " more, which --json lists")
	}
}

func printAdvice(r words.Review, out *screen) {
	if r.State.Candidate.Edited {
		out.line(run{red, "Its branch was edited by hand."}, run{text: " What follows is the text as it was read."})
	}
	if r.State.Candidate.Unstable {
		out.line(run{yellow, "This page flips between versions."},
			run{text: " If visitors get different pages, set language or a more exact url."})
	}
	for _, note := range r.SiteNotes() {
		out.say(note)
	}
	if rules := r.IgnoreRules(); rules != "" {
		out.say("Some lines differed between two requests seconds apart. To stop watching them, add this " + r.WherePutRules() + " sources/" + r.State.ID + ".toml:")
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
	groups := words.ByWeight(change)
	// Lines with nothing but a swap have one line for all. A swap may also stand in a line with an alert word.
	groups = slices.DeleteFunc(groups, func(g words.Group) bool { return g.Weight == diff.Repeated })
	swaps := change.Swaps
	printSwaps := func() {
		if len(swaps) > 0 {
			s.heading(words.WeightTitle(diff.Repeated))
		}
		for _, swap := range swaps {
			s.say("  " + words.SwapLine(swap))
		}
		swaps = nil
	}
	for _, group := range groups {
		if group.Weight == diff.Minor {
			printSwaps()
		}
		if len(groups) > 1 {
			s.heading(words.WeightTitle(group.Weight))
		} else if group.Passages[0].Paths[0] == "" {
			s.line()
		}
		for _, passages := range words.ByPage(group.Passages) {
			switch paths := passages[0].Paths; {
			case len(paths) > 1:
				s.heading("The same edit on " + words.Count(len(paths), "page") + words.Pick(passages[0].Alike, ", in lines like this", "") + ": " + words.ListOf(paths, 0, pages.Name))
			case paths[0] != "":
				s.heading(pages.Name(paths[0]) + " " + words.PageFate(change, paths[0]))
			}
			for i, p := range passages {
				s.passage(p, i > 0 && p.Table != nil && p.Table.IsLike(passages[i-1].Table))
			}
		}
	}
	printSwaps()
}

func (s *screen) passage(p diff.Passage, sameTable bool) {
	if first := p.Rows[0]; len(p.Paths) == 1 && !sameTable {
		s.line(run{cyan, strings.TrimSpace("@@ line " + strconv.Itoa(max(first.NewLine, first.OldLine)) + " @@ " + p.Heading)})
		if p.Table != nil && p.Table.Header != nil {
			s.line(run{dim, "  " + p.Table.HeaderLine()})
		} else if p.Above != "" && p.Above != p.Heading && words.NeedsLineAbove(p) {
			s.line(run{dim, "  " + words.LastWords(p.Above, words.ContextBytes)})
		}
	}
	for _, row := range p.Rows {
		s.row(row)
	}
}

func (s *screen) row(row diff.Row) {
	switch row.Op {
	case diff.Removed:
		s.line(run{red, "- " + row.Old})
	case diff.Added:
		s.line(run{green, "+ " + row.New})
	case diff.Edited:
		if max(words.Length(row.Old), words.Length(row.New)) >= longLine && !words.Rewritten(row) {
			s.words(words.Shown(row))
			return
		}
		s.side("- ", red, diff.Removed, row.Spans)
		s.side("+ ", green, diff.Added, row.Spans)
	default:
		s.line(run{cyan, "> " + words.FirstWords(row.New, words.ContextBytes)}, run{dim, "  (moved here from line " + strconv.Itoa(row.From) + ")"})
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
	for _, span := range spans {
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
