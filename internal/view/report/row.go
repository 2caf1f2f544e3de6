package report

import (
	"strings"
	"unicode/utf8"

	"fineprint.example/fineprint/internal/text/diff"
)

const (
	// contextBytes is how much unchanged text is shown on either side of changed words.
	contextBytes = 90
	// maxRow is how many characters of one line a pull request shows.
	maxRow = 8_000
)

func opLabel(op diff.Op) string {
	switch op {
	case diff.Added:
		return "Added"
	case diff.Removed:
		return "Removed"
	default:
		return "Moved"
	}
}

// row spells one changed line as Markdown.
func (d *document) row(row diff.Row) string {
	switch {
	case row.Op == diff.Removed:
		return "**Removed:** <del>" + d.passage(row.Old, maxRow) + "</del>"
	case row.Op == diff.Added:
		return "**Added:** " + d.passage(row.New, maxRow)
	case row.Op != diff.Edited:
		return "**Moved" + pick(row.Op == diff.MovedIn, " here", " away") + ":** " + escape(firstWords(row.Old+row.New, 2*contextBytes))
	case rewritten(row):
		return "**Now:** " + d.passage(row.New, maxRow/2) + "\n> **Was:** <del>" + d.passage(row.Old, maxRow/2) + "</del>"
	}
	var out strings.Builder
	room := maxRow
	spans := inContext(wordSpans(row))
	for i, span := range spans {
		if room <= 0 {
			d.cut = true
			return out.String() + " …"
		}
		text := span.Text
		if span.Op != diff.Same {
			text = showSpace(text)
		}
		text = d.passage(text, maxRow/2)
		room -= length(text)
		switch span.Op {
		case diff.Removed:
			out.WriteString("<del>" + text + "</del>" + pick(i+1 < len(spans) && spans[i+1].Op == diff.Added, " ", ""))
		case diff.Added:
			out.WriteString("<ins><b>" + text + "</b></ins>")
		default:
			out.WriteString(text)
		}
	}
	return out.String()
}

// wordSpans returns a row's spans without the edits of mere typography, where those would hide an edit of words.
func wordSpans(row diff.Row) []diff.Span {
	var spans []diff.Span
	var same strings.Builder
	for i := 0; i < len(row.Spans); i++ {
		span := row.Spans[i]
		if next := row.Spans[min(i+1, len(row.Spans)-1)]; span.Op == diff.Removed && next.Op == diff.Added && diff.SameWords(span.Text, next.Text) {
			span, i = diff.Span{Op: diff.Same, Text: next.Text}, i+1
		}
		alone := (i == 0 || row.Spans[i-1].Op == diff.Same) && (i+1 == len(row.Spans) || row.Spans[i+1].Op == diff.Same)
		if span.Op == diff.Same || alone && span.Text == " " {
			same.WriteString(pick(span.Op == diff.Removed, "", span.Text))
			continue
		}
		if same.Len() > 0 {
			spans = append(spans, diff.Span{Op: diff.Same, Text: same.String()})
			same.Reset()
		}
		spans = append(spans, span)
	}
	if row.Shape != "" || spans == nil {
		return row.Spans
	}
	if same.Len() > 0 {
		spans = append(spans, diff.Span{Op: diff.Same, Text: same.String()})
	}
	return spans
}

// passage escapes at most n characters of watched text.
func (d *document) passage(text string, n int) string {
	shown := clip(text, n)
	d.cut = d.cut || shown != text
	return escape(withBreaks(shown))
}

// showSpace makes a change of mere spaces visible.
func showSpace(text string) string {
	if strings.Trim(text, " \t") != "" {
		return text
	}
	return strings.NewReplacer(" ", "␣", "\t", "⇥").Replace(text)
}

// rewritten reports whether so little of a long line is left that both versions read better whole.
func rewritten(row diff.Row) bool {
	shorter := min(len(row.Old), len(row.New))
	return row.Shape == "" && shorter > 60 && kept(row)*5 < shorter*2
}

// kept returns how many bytes of an edited line stayed.
func kept(row diff.Row) int {
	n := 0
	for _, span := range wordSpans(row) {
		if span.Op == diff.Same {
			n += len(span.Text)
		}
	}
	return n
}

// inContext shortens the unchanged words that are far from any change.
func inContext(spans []diff.Span) []diff.Span {
	shortened := make([]diff.Span, len(spans))
	for i, span := range spans {
		switch {
		case span.Op != diff.Same:
		case i == 0:
			span.Text = lastWords(span.Text, contextBytes)
		case i == len(spans)-1:
			span.Text = firstWords(span.Text, contextBytes)
		case len(span.Text) > 3*contextBytes:
			span.Text = firstWords(span.Text, contextBytes) + strings.TrimPrefix(lastWords(span.Text, contextBytes), "…")
		}
		shortened[i] = span
	}
	return shortened
}

// firstWords keeps about n bytes of s, up to the end of a word where one is near. It never cuts off a mere scrap.
func firstWords(s string, n int) string {
	if len(s) <= n+n/3 {
		return s
	}
	if space := strings.LastIndexByte(s[:n], ' '); space > n/2 {
		n = space
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n] + " …"
}

// lastWords is firstWords from the other end.
func lastWords(s string, n int) string {
	if len(s) <= n+n/3 {
		return s
	}
	at := len(s) - n
	if space := strings.IndexByte(s[at:at+n/2], ' '); space >= 0 {
		at += space + 1
	}
	for at < len(s) && !utf8.RuneStart(s[at]) {
		at++
	}
	return "… " + s[at:]
}
