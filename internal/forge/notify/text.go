package notify

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

const (
	maxLine    = 1000
	maxLink    = 500
	maxSubject = 250

	fence = "```"
	// separator is invisible, and ends a name or an address for the parsers of chats.
	separator = "\u200b"
)

// link returns the message's link, or "" if it has none that a chat could be trusted with.
func link(m Message) string {
	if address, err := url.Parse(m.Link); err != nil || address.Host == "" || len(m.Link) > maxLink || strings.ContainsAny(m.Link, "<>|` ") {
		return ""
	}
	return m.Link
}

// chatLines returns as many of the message's lines as fit the room, each inert and of the size that sizeOf gives it.
// A last line says what is left out.
func chatLines(m Message, room int, sizeOf func(line string) int) []string {
	text := strings.TrimSpace(printable(m.Text))
	if subject := oneLine(m.Subject); !strings.HasPrefix(text, subject) {
		if headline, rest, _ := strings.Cut(text, "\n"); strings.HasSuffix(subject, headline) { // it would stand twice
			text = strings.TrimSpace(rest)
		}
		text = strings.TrimSpace(subject + "\n\n" + text)
	}
	lines := strings.Split(text, "\n")
	note := func(left int) string { return fmt.Sprintf("… cut here: the whole digest has %d more lines", left) }
	room -= sizeOf(note(len(lines)))
	for i, line := range lines {
		lines[i] = cut(inert(line), maxLine)
		if room -= sizeOf(lines[i]); room < 0 {
			return append(lines[:i], note(len(lines)-i))
		}
	}
	return lines
}

// codeBlock puts the message into one code block, with its link below, in at most so many units of length.
func codeBlock(m Message, room int, length func(string) int) string {
	head, tail := fence+"\n", fence
	if address := link(m); address != "" {
		tail += "\n<" + address + ">"
	}
	lines := chatLines(m, room-length(head+tail), func(line string) int { return length(line) + 1 })
	return head + strings.Join(lines, "\n") + "\n" + tail
}

// inert keeps a line readable while taking from it what a chat acts on even within a code block: fences, Slack's
// <...> commands, mentions, a card's {{functions}}, and whatever would be recognised as an address.
func inert(line string) string {
	var out strings.Builder
	runes := []rune(line)
	for i, r := range runes {
		var next rune
		if i+1 < len(runes) {
			next = runes[i+1]
		}
		switch {
		case r == '`':
			out.WriteRune('\'')
		case r == '<':
			out.WriteRune('‹')
		case r == '>':
			out.WriteRune('›')
		case r == '@', r == ':' && next == '/', r == '{' && next == '{', strings.ContainsRune(".#&~", r) && unicode.IsLetter(next):
			out.WriteString(string(r) + separator)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// printable removes what steers a terminal or turns text around, and keeps lines and tabs.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

// cut shortens text to size bytes and an ellipsis.
func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

// token makes an id safe in any header.
func token(id string) string {
	return strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '-'
	}, id)
}
