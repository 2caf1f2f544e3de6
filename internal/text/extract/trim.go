package extract

import "bytes"

// trimmer copies HTML without the bytes that cannot reach the text: the bodies of scripts, styles and comments,
// and the attributes that nothing here reads. They are most of a real page, and html.Parse pays for each. Every
// element stays, so the page reads the same with and without trimming. Where that would take knowing the parser's
// state, the trimmer stops and copies the rest as it is.
type trimmer struct {
	in, out []byte
	svgs    int  // how many svg elements may be open
	inTable bool // a table has begun, whose cells may hold icons that are known by their shape alone
}

// trim appends the trimmed form of in to out.
func trim(out, in []byte) []byte {
	t := trimmer{in: in, out: out}
	for len(t.in) > 0 {
		text := bytes.IndexByte(t.in, '<')
		if text < 0 {
			break
		}
		t.copy(text)
		if !t.markup() {
			break
		}
	}
	return append(t.out, t.in...)
}

func (t *trimmer) copy(n int) { t.out, t.in = append(t.out, t.in[:n]...), t.in[n:] }

// markup handles what starts at a "<", and reports whether trimming can go on.
func (t *trimmer) markup() bool {
	switch in := t.in; {
	case len(in) < 4:
		return false
	case isLetter(in[1]):
		return t.startTag()
	case in[1] == '/' && isLetter(in[2]):
		return t.endTag()
	case in[1] == '!' && in[2] == '-' && in[3] == '-':
		end := commentEnd(in)
		if end > 0 {
			t.out, t.in = append(t.out, "<!---->"...), in[end:]
		}
		return end > 0
	case in[1] == '!' || in[1] == '?' || in[1] == '/':
		end := bytes.IndexByte(in, '>')
		if end < 0 || t.svgs > 0 && in[2] == '[' {
			return false
		}
		t.copy(end + 1)
	default:
		t.copy(1)
	}
	return true
}

func (t *trimmer) endTag() bool {
	var buf [16]byte
	name, i := tagName(buf[:0], t.in, len("</"))
	for i < len(t.in) && t.in[i] != '>' {
		_, _, i = attributeAt(t.in, i)
	}
	if i >= len(t.in) {
		return false
	}
	if t.svgs > 0 && string(name) == "svg" {
		t.svgs--
	}
	t.copy(i + 1)
	return true
}

func (t *trimmer) startTag() bool {
	var buf [16]byte
	in := t.in
	name, i := tagName(buf[:0], in, len("<"))
	if startsLine(name) {
		for len(t.out) > 0 && isSpace(t.out[len(t.out)-1]) {
			t.out = t.out[:len(t.out)-1]
		}
	}
	before := len(t.out)
	t.out = append(t.out, in[:i]...)
	selfClosing := false
	for i < len(in) && in[i] != '>' {
		if isSpace(in[i]) || in[i] == '/' {
			selfClosing = in[i] == '/'
			i++
			continue
		}
		key, end, next := attributeAt(in, i)
		selfClosing = false
		if t.keeps(name, key, in[i+len(key):end]) {
			t.out = append(append(t.out, ' '), in[i:end]...)
		}
		i = next
	}
	if i >= len(in) {
		t.out = t.out[:before]
		return false
	}
	if selfClosing {
		t.out = append(t.out, " /"...)
	}
	t.out, t.in = append(t.out, '>'), in[i+1:]
	return t.content(name, selfClosing)
}

// startsLine reports whether a start tag begins a block wherever it stands, so that no space before it counts.
func startsLine(name []byte) bool {
	switch string(name) {
	case "div", "p", "li", "ul", "ol", "h1", "h2", "h3", "h4":
		return true
	}
	return false
}

// content handles what follows a start tag.
func (t *trimmer) content(name []byte, selfClosing bool) bool {
	switch string(name) {
	case "svg":
		if !selfClosing {
			t.svgs++
		}
	case "table":
		t.inTable = true
	case "math", "plaintext", "frameset":
		return false
	case "foreignobject":
		return t.svgs == 0
	case "desc":
		return t.svgs == 0 || selfClosing || t.rawText("desc", nil)
	case "script":
		return t.rawText("script", func([]byte) []byte { return nil })
	case "style":
		return t.rawText("style", strikingRules)
	case "title", "textarea", "xmp", "iframe", "noembed", "noframes", "noscript":
		return t.rawText(string(name), nil)
	}
	return true
}

// rawText passes the body of an element that holds no markup through cut, or copies it if cut is nil.
func (t *trimmer) rawText(name string, cut func([]byte) []byte) bool {
	end := rawTextEnd(t.in, name)
	if end < 0 {
		return false
	}
	body := t.in[:end]
	if t.svgs > 0 { // in an SVG it is markup after all
		if bytes.IndexByte(body, '<') >= 0 {
			return false
		}
		cut = nil
	}
	if name == "script" && mayHideEndTag(body) {
		return false
	}
	if cut != nil {
		body = cut(body)
	}
	t.out, t.in = append(t.out, body...), t.in[end:]
	return true
}

// keeps reports whether anything in this package, or the parser, reads the attribute.
func (t *trimmer) keeps(element, key, value []byte) bool {
	var buf [32]byte
	if len(key) > len(buf) {
		return isPeriodPrice(string(bytes.ToLower(key)))
	}
	for i, c := range key {
		buf[i] = toLower(c)
	}
	switch name := buf[:len(key)]; string(name) {
	case "href":
		return string(element) != "link"
	case "src":
		return string(element) == "img" || string(element) == "iframe" || string(element) == "frame"
	case "d", "points":
		return t.inTable
	case "style":
		return mentionsAny(value, "line-through", "super", "list-style", "&#")
	case "content":
		return mentionsAny(value, ";", "charset")
	case "class", "id", "type", "title":
		return string(element) != "script" && string(element) != "link" && string(element) != "style" && string(element) != "meta"
	case "role", "alt", "aria-label", "aria-checked", "aria-colspan", "xlink:href",
		"value", "label", "checked", "disabled", "start", "reversed", "colspan", "http-equiv", "charset",
		"data-cfemail", "data-icon", "shadowrootmode", "color", "face", "size":
		return true
	default:
		return len(name) > len("data-") && name[4] == '-' && isPeriodPrice(string(name))
	}
}
