package extract

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"fineprint.example/fineprint/internal/record"
)

// minDocumentChars is the least text of a whole HTML page or PDF, unless the source says otherwise.
const minDocumentChars = 200

// filter applies the keys that work on lines, whatever the type of the reply.
func (d *document) filter(rules *rules, opts Options) *record.Failure {
	whole := d.Text
	if failure := d.cutToRange(opts); failure != nil {
		return failure
	}
	least := opts.MinChars
	if least == 0 {
		least = 1
		if (d.HTML || d.media.format == formatPDF) && !d.narrowed && !opts.SitePage {
			least = minDocumentChars
		}
	}
	if length := textLength(d.Text, least); length < least {
		return d.tooShort(length, least, opts)
	}
	// The anchor tells the page from another, and may well stand above the watched range.
	if anchor := fold(opts.Anchor); anchor != "" && !containsFolded(whole, anchor) {
		return d.anchorMissing(opts.Anchor)
	}
	return d.ignore(rules.ignores, opts.Explain)
}

// textLength counts the characters of text, at least as far as enough.
func textLength(text string, enough int) int {
	if len(text)/utf8.UTFMax > enough {
		return enough
	}
	return utf8.RuneCountInString(strings.TrimSuffix(text, "\n"))
}

func (d *document) tooShort(length, least int, opts Options) *record.Failure {
	if d.page != nil {
		if failure := d.page.emptyShell(opts); failure != nil {
			return failure
		}
	}
	failure := fail(record.ReasonTooShort, "The text has %d characters, and at least %d are expected.", length, least)
	if d.page != nil && !d.narrowed && !opts.Rules.KeepChrome && int(d.page.boxes[0].chars) > 2*least {
		failure.Hint = "Most of the page was left out as menus, header or footer; if that is the text to watch, set keep_chrome or select."
	}
	return failure
}

// cutToRange keeps the lines from the first that holds from, up to but not including the next that holds until.
func (d *document) cutToRange(opts Options) *record.Failure {
	from, until := fold(opts.Rules.From), fold(opts.Rules.Until)
	if from == "" && until == "" {
		return nil
	}
	all := splitLines(d.Text)
	find := func(words string, start int) int {
		if at := slices.IndexFunc(all[start:], func(line string) bool { return strings.Contains(fold(line), words) }); at >= 0 {
			return start + at
		}
		return -1
	}
	start, end, after := 0, len(all), 0
	if from != "" {
		if start = find(from, 0); start < 0 {
			return rangeMissing("No line holds the text of from, %s.", opts.Rules.From, opts)
		}
		after = start + 1
	}
	if until != "" {
		if end = find(until, after); end < 0 {
			return rangeMissing("No later line holds the text of until, %s.", opts.Rules.Until, opts)
		}
	}
	if opts.Explain {
		d.omit("before from", all[:start]...)
		d.omit("after until", all[end:]...)
	}
	d.Text, d.narrowed = joinLines(all[start:end]), true
	return nil
}

func rangeMissing(format, words string, opts Options) *record.Failure {
	if opts.SitePage {
		return nil
	}
	return fail(record.ReasonRangeMissing, format, quote(words))
}

func (d *document) ignore(patterns []*regexp.Regexp, explain bool) *record.Failure {
	if len(patterns) == 0 {
		return nil
	}
	d.Text = joinLines(slices.DeleteFunc(splitLines(d.Text), func(line string) bool {
		ignored := slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(line) })
		if ignored && explain {
			d.omit("ignore", line)
		}
		return ignored
	}))
	if d.Text == "" {
		return fail(record.ReasonAllIgnored, "Every line matches ignore.")
	}
	return nil
}

// withoutEmptyRows drops the lines of bare separators that a spreadsheet saves for rows with nothing in them.
func withoutEmptyRows(text string) string {
	return joinLines(slices.DeleteFunc(splitLines(text), func(row string) bool { return strings.Trim(row, ",;\t ") == "" }))
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// fold returns a user's words in the form in which they are looked for: normalized like the text, then without
// spaces, letter case or the kind of quotation mark and dash, which no one can tell when typing them.
func fold(words string) string {
	if words == "" {
		return ""
	}
	return strings.Map(foldRune, oneLine(words))
}

func foldRune(r rune) rune {
	switch r {
	case ' ', '\n', '\t', '^', '~', '|', '\\':
		return -1
	case '’', '‘', '`', '´':
		return '\''
	case '“', '”', '„':
		return '"'
	case '–', '—', '‑', '‐':
		return '-'
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// containsFolded reports whether normalized text holds words that fold returned. They are mostly near its top.
func containsFolded(text, words string) bool {
	const top = 2048
	return len(text) > top && strings.Contains(strings.Map(foldRune, text[:top]), words) ||
		strings.Contains(strings.Map(foldRune, text), words)
}
