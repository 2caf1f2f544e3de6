package notify

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

const (
	// maxPost is in bytes. Slack splits a text of more than 4,000 characters, which would break the fence, and
	// older Mattermost servers have the same limit.
	maxPost    = 3900
	maxLine    = 1000
	maxLink    = 500
	maxSubject = 250

	fence = "```"
	// separator is invisible, and ends a name or an address for the parsers of both chats.
	separator = "\u200b"
)

// chatText puts the message into one code block. What does not fit is left out, by whole lines and with a note.
func chatText(m Message) string {
	tail := fence
	if link, err := url.Parse(m.Link); err == nil && link.Host != "" && len(m.Link) <= maxLink && !strings.ContainsAny(m.Link, "<>|` ") {
		tail += "\n<" + m.Link + ">"
	}
	text := strings.TrimSpace(printable(m.Text))
	if subject := oneLine(m.Subject); !strings.HasPrefix(text, subject) {
		text = subject + "\n\n" + text
	}
	const roomForNote = 80
	post := fence + "\n"
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		line = cut(inert(line), maxLine) + "\n"
		if len(post)+len(line)+len(tail) > maxPost-roomForNote {
			post += fmt.Sprintf("… cut here: the whole digest has %d more lines\n", len(lines)-i)
			break
		}
		post += line
	}
	return post + tail
}

// inert keeps a line readable while taking from it what a chat acts on even within a code block: fences, Slack's
// <...> commands, mentions, and whatever would be recognised as an address.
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
		case r == '@', r == ':' && next == '/', strings.ContainsRune(".#&~", r) && unicode.IsLetter(next):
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
