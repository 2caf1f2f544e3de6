package data

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/lines"
)

var (
	unfold       = strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "")
	unescapeText = strings.NewReplacer(`\\`, `\`, `\,`, ",", `\;`, ";", `\n`, " ", `\N`, " ")
	// contentLine matches a property's name, parameters and value.
	contentLine  = regexp.MustCompile(`^([\w-]+)((?:;(?:"[^"]*"|[^:"])*)?):(.*)$`)
	parameter    = regexp.MustCompile(`(?:"[^"]*"|[^;"])+`)
	calendarTime = regexp.MustCompile(`\b(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)(Z?))?\b`)
)

// bookkeeping are the properties that many servers write anew for each request.
var bookkeeping = []string{"DTSTAMP", "UID", "CREATED", "LAST-MODIFIED", "SEQUENCE", "PRODID", "VERSION", "X-WR-RELCALID"}

type event struct {
	start, summary string
	lines          []string
}

// Calendar writes an iCalendar file's events and tasks in the order of their starts, each with sorted properties.
func Calendar(body []byte) (Document, *record.Failure) {
	var head, margin, open []string
	var events []*event
	for line := range strings.Lines(unfold.Replace(string(body))) {
		name, said := property(strings.TrimSpace(line))
		switch {
		case name == "BEGIN":
			if open = append(open, strings.ToUpper(strings.TrimPrefix(said, "BEGIN: "))); len(open) == 2 && open[1] != "VTIMEZONE" {
				events = append(events, &event{})
			}
		case name == "END":
			open = open[:max(0, len(open)-1)]
		case said == "" || slices.Contains(bookkeeping, name):
		case len(open) < 2:
			head = append(head, said)
		case open[1] == "VTIMEZONE":
			margin = append(margin, said)
		default:
			e := events[len(events)-1]
			switch {
			case len(open) > 2:
				e.lines = append(e.lines, open[2]+" "+said)
			case name == "SUMMARY" && e.summary == "":
				e.summary = strings.TrimPrefix(said, "SUMMARY: ")
			case name == "DTSTART":
				e.start = said
				fallthrough
			default:
				e.lines = append(e.lines, said)
			}
		}
	}
	if len(open) > 0 {
		return Document{}, record.Fail(record.ReasonCutOff, "The calendar stops before its end.")
	}
	for _, e := range events {
		slices.Sort(e.lines)
	}
	slices.SortFunc(events, func(a, b *event) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.summary, b.summary), slices.Compare(a.lines, b.lines))
	})
	slices.Sort(head)
	text := append([]string{"[calendar]"}, head...)
	for _, e := range events {
		text = append(text, itemMark+cmp.Or(e.summary, "[untitled]"))
		for _, line := range e.lines {
			text = append(text, "  "+line)
		}
	}
	return Document{Text: lines.Join(text), Margin: lines.Join(margin)}, nil
}

// property returns the name of a line's property, and the line as people read it.
func property(line string) (name, said string) {
	parts := contentLine.FindStringSubmatch(line)
	if parts == nil {
		return "", lines.One(line)
	}
	name, value := strings.ToUpper(parts[1]), unescapeText.Replace(parts[3])
	if strings.HasPrefix(name, "DT") || strings.HasSuffix(name, "DATE") || name == "DUE" {
		value = calendarTime.ReplaceAllStringFunc(value, func(stamp string) string {
			layout := "$1-$2-$3"
			if strings.Contains(stamp, "T") {
				layout += " $4:$5:$6"
			}
			if strings.HasSuffix(stamp, "Z") {
				layout += " UTC"
			}
			return calendarTime.ReplaceAllString(stamp, layout)
		})
	}
	parameters := slices.DeleteFunc(parameter.FindAllString(parts[2], -1), func(p string) bool { return strings.HasPrefix(strings.ToUpper(p), "VALUE=") })
	if slices.Sort(parameters); len(parameters) > 0 {
		value += " (" + strings.ReplaceAll(strings.Join(parameters, ", "), `"`, "") + ")"
	}
	if value = lines.One(value); value == "" {
		return name, ""
	}
	return name, name + ": " + value
}
