package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

const (
	strikeMark = "~~"
	// dropped stands for a character that no reader sees.
	dropped rune = -1
)

// lines builds normalized text. Spaces, strike marks and list numbers are held back until a visible character
// follows, so that none of them dangles.
type lines struct {
	buf   []byte
	start int // of the current line
	space bool
	// prefix opens the next line that has text.
	prefix string
	// struck is whether what comes next is struck out; striking, whether a mark is open on this line.
	struck, striking bool
	// markup is set where our own marks occur, so that the page's look-alikes are escaped.
	markup bool
	// inCell counts the table cells that are open. A row is one line.
	inCell int
	// bare is the offset of the last superscript written without brackets, which ends at bareEnd.
	bare, bareEnd int
	// mayCompose is set once there is a character that NFC may change, which Latin letters and punctuation are not.
	mayCompose bool
}

// next returns the first character of s as it is written: a space for every kind of space, or dropped. A byte
// that is not UTF-8 keeps its identity as the Windows-1252 character, since U+FFFD would make "£5" and "¥5" alike.
func (l *lines) next(s string) (r rune, size int) {
	r, size = utf8.DecodeRuneInString(s)
	if r == utf8.RuneError && size == 1 {
		r = charmap.Windows1252.DecodeByte(s[0])
	}
	l.mayCompose = l.mayCompose || r >= 0x300 && (r < 0x2010 || r > 0x20AC)
	switch {
	case r > 0xA0 && r < 0x600 && r != 0xAD:
	case unicode.IsSpace(r), r >= 0x1C && r <= 0x1F:
		r = ' '
	case r == 0x200C, r == 0x200D: // joiners shape the letters of some scripts, and mean nothing elsewhere
		if last := l.last(); l.space || last < 0x600 || unicode.IsPunct(last) {
			r = dropped
		}
	case unicode.IsControl(r), r == 0xAD, r == 0x61C, r == 0x180E, r == 0x200B, r == 0x200E, r == 0x200F, r == 0xFEFF,
		r >= 0x202A && r <= 0x202C, r >= 0x2060 && r <= 0x2069:
		r = dropped
	}
	return r, size
}

// effort is 0 for a byte that is written as it comes, 1 for a space and 2 for any other. A run of bytes can be
// copied for as long as no two neighbours add up to 2.
var effort = func() (effort [256]uint8) {
	for c := range effort {
		if c < ' ' || c > '~' || strings.IndexByte(`|~^\`, byte(c)) >= 0 {
			effort[c] = 2
		}
	}
	effort[' '] = 1
	return effort
}()

// text adds running text, in which a line break is a space.
func (l *lines) text(s string) {
	for i := 0; i < len(s); {
		switch c := s[i]; {
		case c == ' ' || c == '\n' || c == '\t':
			l.space = true
			i++
		case effort[c] == 0:
			end := i + 1
			for end < len(s) && effort[s[end-1]]+effort[s[end]] < 2 {
				end++
			}
			if s[end-1] == ' ' {
				end--
			}
			l.begin(rune(c))
			l.buf = append(l.buf, s[i:end]...)
			i = end
		default:
			r, size := l.next(s[i:])
			i += size
			if r == ' ' {
				l.space = true
			} else if r != dropped {
				l.begin(r)
				if l.markup && l.looksLikeMark(r, s[i:]) {
					l.buf = append(l.buf, '\\')
				}
				l.buf = utf8.AppendRune(l.buf, r)
			}
		}
	}
}

// looksLikeMark reports whether r, before rest, could be taken for one of our marks.
func (l *lines) looksLikeMark(r rune, rest string) bool {
	switch r {
	case '|':
		return l.inCell > 0
	case '~':
		return l.last() == '~' || strings.HasPrefix(rest, "~")
	case '^':
		return unicode.IsDigit(l.last())
	case '\\':
		return rest != "" && strings.IndexByte("|~^", rest[0]) >= 0
	}
	return false
}

// literal adds text whose lines, indentation and columns count.
func (l *lines) literal(s string) {
	for i := 0; i < len(s); {
		r, size := rune(s[i]), 1
		if effort[s[i]] > 1 && r != '\t' {
			r, size = l.next(s[i:])
		}
		switch {
		case s[i] == '\n' || s[i] == '\r' || s[i] == '\f':
			l.endLine()
		case r == ' ' || r == '\t':
			l.buf = append(l.buf, byte(r))
		case r != dropped:
			l.begin(r)
			l.buf = utf8.AppendRune(l.buf, r)
		}
		i += size
	}
}

// begin writes what was held back for the visible character r.
func (l *lines) begin(r rune) {
	if !l.struck {
		l.closeStrike()
	}
	if l.bareEnd > 0 && l.bareEnd == len(l.buf) && !l.space && isAlphanumeric(r) {
		l.bracket(l.bare)
	}
	if l.space && len(l.buf) > l.start {
		l.buf = append(l.buf, ' ')
	}
	l.space = false
	if l.prefix != "" {
		l.buf, l.prefix = append(l.buf, l.prefix...), ""
	}
	if l.struck && !l.striking {
		l.buf, l.striking = append(l.buf, strikeMark...), true
	}
}

func (l *lines) closeStrike() {
	if l.striking {
		l.buf, l.striking = append(l.buf, strikeMark...), false
	}
}

// word adds s as a word of its own.
func (l *lines) word(s string) {
	l.space = true
	l.text(s)
	l.space = true
}

// border adds the border between two cells.
func (l *lines) border() {
	l.closeStrike()
	if len(l.buf) > l.start {
		l.buf = append(l.buf, ' ')
	}
	l.buf, l.space = append(l.buf, '|'), true
}

// shift puts mark before the raised or lowered text that the line holds from offset at on. Brackets show where
// it ends if a space or what follows would leave that open.
func (l *lines) shift(at int, mark byte) {
	l.insert(at, mark)
	l.bare, l.bareEnd = at+1, len(l.buf)
	if strings.ContainsAny(string(l.buf[at+1:]), " ^") {
		l.bracket(at + 1)
	}
}

func (l *lines) bracket(at int) {
	l.insert(at, '(')
	l.buf, l.bareEnd = append(l.buf, ')'), 0
}

func (l *lines) insert(at int, c byte) {
	l.buf = append(l.buf, 0)
	copy(l.buf[at+1:], l.buf[at:])
	l.buf[at] = c
}

// last returns the last character of the current line, or 0.
func (l *lines) last() rune {
	if len(l.buf) == l.start {
		return 0
	}
	r, _ := utf8.DecodeLastRune(l.buf)
	return r
}

// endLine ends the line, unless it is empty or a table row.
func (l *lines) endLine() {
	if l.inCell > 0 {
		l.space = true
		return
	}
	for len(l.buf) > l.start && (l.buf[len(l.buf)-1] == ' ' || l.buf[len(l.buf)-1] == '\t') {
		l.buf = l.buf[:len(l.buf)-1]
	}
	l.closeStrike()
	if len(l.buf) > l.start {
		l.buf = append(l.buf, '\n')
	}
	l.start, l.space, l.bareEnd = len(l.buf), false, 0
}

// String ends the last line and returns a copy of all of them.
func (l *lines) String() string {
	l.endLine()
	if l.mayCompose {
		return norm.NFC.String(string(l.buf))
	}
	return string(l.buf)
}

// literalLines normalizes a document of plain text.
func literalLines(text string) string {
	out := lines{buf: make([]byte, 0, len(text)+1)}
	out.literal(text)
	return out.String()
}

// oneLine normalizes running text to a single line with no line end.
func oneLine(text string) string {
	var out lines
	out.text(text)
	return strings.TrimSuffix(out.String(), "\n")
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func toLower(c byte) byte {
	if c >= 'A' && c <= 'Z' {
		return c | 0x20
	}
	return c
}

// hasPrefixFold reports whether s starts with prefix, which is lower-case ASCII, in any letter case.
func hasPrefixFold[T string | []byte](s T, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if toLower(s[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func containsAny(text string, parts []string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
