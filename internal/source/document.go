package source

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// table is a TOML table as parsed, before its keys are checked.
type table = map[string]any

// place names a table of a document: the top level (the zero place), or the n-th table of a name, from 0.
type place struct {
	table string
	n     int
}

// document is one parsed file, and the problems found in it so far.
type document struct {
	file     string
	text     string
	top      table
	problems []Problem
	lines    *lineIndex // built for the first problem
}

// parseDocument returns a document whose top is nil when the file is not TOML.
func parseDocument(file File) *document {
	doc := &document{file: file.Path}
	line, err := doc.parse(file)
	if err != nil {
		doc.top, doc.problems = nil, []Problem{problemAt(file.Path, line, err)}
	}
	return doc
}

func (d *document) parse(file File) (line int, err error) {
	if file.Err != nil {
		return 0, file.Err
	}
	if len(file.Data) > MaxFileSize {
		return 0, faultf("check that it is the right file", "the file is larger than 1 MiB")
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file.Data)
	if err != nil {
		return 0, err
	}
	d.text = strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	if at := strings.IndexAny(d.text, "\x00\uFFFD"); at >= 0 && (d.text[at] == 0 || !utf8.Valid(file.Data)) {
		return 1 + strings.Count(d.text[:at], "\n"), faultf("save it as UTF-8", "the file is not UTF-8 text")
	}
	if nestsDeeply(d.text) {
		return 0, faultf("no key takes such a value", "the file nests keys or brackets more than %d deep", maxDepth)
	}
	d.top = table{}
	_, err = toml.Decode(d.text, &d.top)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		line = 1 + strings.Count(d.text[:max(0, min(syntax.Position.Start, len(d.text)-1))], "\n")
		return line, faultf(syntaxHint(d.text, line), "this is not TOML: %s", strings.TrimSuffix(syntax.Message, "."))
	}
	return 0, err
}

// report notes a fault of a key, or of its table where the key is absent.
func (d *document) report(at place, key string, err error) {
	if d.lines == nil {
		d.lines = indexLines(d.text)
	}
	d.problems = append(d.problems, problemAt(d.file, d.lines.find(at, key, asFault(err).item), err))
}

// firstProblems returns the problems by line, and few enough that a file of the wrong kind floods no digest.
func (d *document) firstProblems() []Problem {
	sorted := slices.SortedStableFunc(slices.Values(d.problems), func(a, b Problem) int { return a.Line - b.Line })
	return sorted[:min(len(sorted), 20)]
}

// tables returns the tables of a name, however they are spelled: [[name]], [name] or inline.
func (d *document) tables(name string) (tables []table, ok bool) {
	switch value := d.top[name].(type) {
	case nil:
		return nil, true
	case table:
		return []table{value}, true
	case []table:
		return value, true
	case []any:
		for _, item := range value {
			if t, ok := item.(table); ok {
				tables = append(tables, t)
			}
		}
		if len(tables) == len(value) {
			return tables, true
		}
	}
	d.report(place{}, name, faultf("start a line with "+header(name)+" and write its keys below", "%s must be a table", name))
	return nil, false
}

func header(name string) string {
	if name == defaultsTable {
		return "[" + name + "]"
	}
	return "[[" + name + "]]"
}

// slips are the usual ways in which a line fails to be TOML; the first that fits gives the hint.
var slips = sync.OnceValue(func() []slip {
	return []slip{
		{regexp.MustCompile(`^(<{7}|={7}|>{7})`), "resolve the merge conflict"},
		{regexp.MustCompile(`^([^"'#]*|[^"#]*"[^"]*|[^'#]*'[^']*)[“”„‘’«»]`), `replace the curly quotes with straight ones (")`},
		{regexp.MustCompile(`^[^"'#]*[\x{A0}\x{202F}\x{200B}\x{3000}\x{FEFF}]|["'\]][ \t]*[\x{A0}\x{202F}\x{200B}\x{3000}]\s*$`),
			"the line holds a no-break or invisible space: type it again"},
		{regexp.MustCompile(`^[^']*"[^"]*\\[^"\\]`), `put text with backslashes in single quotes, as in '\d+'`},
		{regexp.MustCompile("^\\s*```"), "remove the lines of the code fence"},
		{regexp.MustCompile(`^\s*(//|;)`), "start a comment with #"},
		{regexp.MustCompile(`^\s*https?://`), `write url = "https://…"`},
		{regexp.MustCompile(`^\s*[\w-]+\s*:`), `write key = "value", with an equals sign`},
		{regexp.MustCompile(`=\s*(True|TRUE|False|FALSE|(?i:yes|no|on|off))\s*(#|$)`), "write true or false, in lower case"},
		{regexp.MustCompile(`^[^\[]*=\s*("[^"]*"|'[^']*')\s*,\s*["']`), `put a list in brackets, as in ["a", "b"]`},
		{regexp.MustCompile(`^\s*\[(claim|rule|credential)\]`), "write two pairs of brackets, as in [[claim]] and [[rule]]"},
		{regexp.MustCompile(`^[^=]*=\s*\d+([,. ']\d{3})+\s*$`), "write the number without separators"},
		{regexp.MustCompile(`^[^=]*=\s*(\[\s*)?[^\s"'\[{]`), `put text in quotes, as in key = "value"`},
	}
})

type slip struct {
	line *regexp.Regexp
	hint string
}

func syntaxHint(text string, line int) string {
	lines := strings.SplitN(text, "\n", line+1)
	if line <= len(lines) {
		if name, ok := keyOfLine(lines[line-1]); ok && setEarlier(lines[:line-1], name) {
			return "give each key once; for several values write a list, as in " + name + ` = ["a", "b"]`
		}
		for _, slip := range slips() {
			if slip.line.MatchString(lines[line-1]) {
				return slip.hint
			}
		}
	}
	return `each line reads key = "value"; check its quotes, commas and brackets`
}

// setEarlier reports whether the last table of these lines has the key.
func setEarlier(lines []string, name string) bool {
	for _, line := range slices.Backward(lines) {
		if _, ok := tableOfLine(line); ok {
			break
		}
		if earlier, ok := keyOfLine(line); ok && earlier == name {
			return true
		}
	}
	return false
}
