package diff

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fineprint.example/fineprint/internal/text/value"
)

// JSON, YAML and XML are read from their indented text, so that a stored version needs no type.

var (
	dataField    = regexp.MustCompile(`^("(?:[^"\\]|\\.)*"|[\pL\pN_$@][^:]{0,80}):(?: +|$)`)
	xmlElement   = regexp.MustCompile(`^<([\pL_][^\s/>]*)([^>]*)>(.*?)(?:</[^>]+>)?$`)
	xmlAttribute = regexp.MustCompile(`([^\s=]+)=(?:"([^"]*)"|'([^']*)')`)
)

// isData reports whether a page is indented, and nearly all of it fields, elements and brackets.
func isData(lines []string) bool {
	sample := lines[:min(len(lines), 50)]
	fields, nested := 0, false
	for _, line := range sample {
		text := strings.TrimLeft(line, " \t")
		nested = nested || text != line
		if text == "" || strings.ContainsRune(`{}[]<"-#`, rune(text[0])) || dataField.MatchString(text) {
			fields++
		}
	}
	return nested && (fields*4 >= len(sample)*3 || sample[0] == "{" || sample[0] == "[")
}

// node is a field, an element or an attribute.
type node struct {
	line, indent int
	name, text   string // the name of an element of a list is empty
	children     []*node
}

func (l *layout) readData() {
	root := &node{indent: -1, line: -1}
	open := []*node{root}
	add := func(n *node) {
		for open[len(open)-1].indent >= n.indent {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		parent.children, open = append(parent.children, n), append(open, n)
	}
	for at, line := range l.lines {
		text := strings.TrimLeft(line, " \t")
		// Indents count double, so that the dash of a YAML list is below a key that it lines up with.
		indent := 2 * (len(line) - len(text))
		for ; text == "-" || strings.HasPrefix(text, "- "); indent += 4 {
			add(&node{line: at, indent: indent + 1})
			text = strings.TrimSpace(text[1:])
		}
		if n := readNode(text, at); n != nil {
			n.indent = indent
			add(n)
		}
	}
	l.addNodes(root, "")
}

// readNode returns nil for a line that only closes something.
func readNode(text string, line int) *node {
	if text == "" || strings.ContainsRune("}]#", rune(text[0])) || strings.HasPrefix(text, "</") {
		return nil
	}
	n := &node{line: line}
	if text[0] == '<' {
		if element := xmlElement.FindStringSubmatch(text); element != nil {
			n.name, n.text = element[1], element[3]
			for _, attribute := range xmlAttribute.FindAllStringSubmatch(element[2], -1) {
				n.children = append(n.children, &node{line: line, name: attribute[1], text: attribute[2] + attribute[3]})
			}
			return n
		}
	}
	if field := dataField.FindStringSubmatch(text); field != nil {
		n.name, text = unquote(field[1]), text[len(field[0]):]
	}
	if text != "{" && text != "[" {
		n.text = unquote(strings.TrimSuffix(text, ","))
	}
	return n
}

func unquote(text string) string {
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	return text
}

// addNodes makes an entry of each value below a node, whose path is given.
func (l *layout) addNodes(parent *node, path string) {
	place := &Place{Name: path}
	siblings := map[string][]*node{}
	for _, n := range parent.children {
		siblings[n.name] = append(siblings[n.name], n)
	}
	namers := map[string][]string{}
	for name, alike := range siblings {
		namers[name] = namingFields(alike)
		dropRunningNumbers(alike, namers[name])
	}
	for _, n := range parent.children {
		own := joinLabel(n.name, n.fields(namers[n.name]))
		if l.places[n.line] == nil {
			l.places[n.line] = place
		}
		if n.text != "" && l.states[n.line] != far {
			e := entry{line: n.line, text: n.text, item: path, column: own, form: cell}
			// Among elements with no name, one is known by its place only while the first of its fields stays.
			if first := parent.children[0]; first != n {
				e.above = keyOf(first.text)
			}
			e.keys[exactKey] = keyOf(path, own)
			l.entries = append(l.entries, e)
		}
		// A path is cut short, or those of deeply nested data would fill the memory.
		if n.children != nil {
			l.addNodes(n, ending(joinLabel(path, own), 400))
		}
	}
}

// usualNames are the fields that name an object, the best first.
var usualNames = []string{"name", "title", "label", "id", "sku", "code", "key", "slug"}

// namingFields returns the fields that tell objects apart which stand under one name, as in a list: a usual one, or
// else as many of those with words as it takes.
func namingFields(objects []*node) []string {
	var usual, worded, running []string
	first := objects[0]
	for _, n := range first.children[:min(len(first.children), 30)] {
		if slices.Contains(usualNames, strings.ToLower(n.name)) && n.text != "" {
			if counts(objects, n.name) {
				running = append(running, n.name)
			} else {
				usual = append(usual, n.name)
			}
		} else if n.name != "" && hasWord(n.text) && !value.HoldsYear(n.text) && len(n.text) <= shortLine && !value.HoldsPrice(n.text) && !slices.Contains([]string{"true", "false", "null"}, n.text) {
			worded = append(worded, n.name)
		}
	}
	slices.SortFunc(usual, func(a, b string) int {
		return slices.Index(usualNames, strings.ToLower(a)) - slices.Index(usualNames, strings.ToLower(b))
	})
	candidates := slices.Concat(usual, worded, running)
	if len(objects) == 1 {
		// Under a name of its own, an object needs no other.
		if first.name != "" && (len(first.children) == 0 || first.children[0].line != first.line) || first.line == 0 {
			return nil
		}
		return candidates[:min(len(candidates), 1)]
	}
	distinct := func(fields []string) int {
		seen := map[string]bool{}
		for _, object := range objects {
			seen[object.fields(fields)] = true
		}
		return len(seen)
	}
	if i := slices.IndexFunc(candidates, func(field string) bool { return distinct([]string{field}) == len(objects) }); i >= 0 {
		return candidates[i : i+1]
	}
	var fields []string
	for _, field := range candidates {
		if more := append(slices.Clone(fields), field); distinct(more) > distinct(fields) {
			fields = more
		}
	}
	return fields
}

// dropRunningNumbers empties the ids that only count objects which have a name, so that they make no moves.
func dropRunningNumbers(objects []*node, naming []string) {
	if len(objects) < 2 || len(naming) == 0 || naming[0] == "id" || !counts(objects, "id") {
		return
	}
	for _, object := range objects {
		object.children[slices.IndexFunc(object.children, func(n *node) bool { return n.name == "id" })].text = ""
	}
}

// counts reports whether a field only numbers the objects, and so may be another one's when one is put in.
func counts(objects []*node, field string) bool {
	start, _ := strconv.Atoi(objects[0].fields([]string{field}))
	for i, object := range objects {
		if start > 1 || object.fields([]string{field}) != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

// fields joins the values of these fields of an object.
func (n *node) fields(names []string) string {
	var texts []string
	for _, name := range names {
		if i := slices.IndexFunc(n.children, func(child *node) bool { return child.name == name }); i >= 0 {
			texts = append(texts, n.children[i].text)
		}
	}
	return joinLabel(texts...)
}
