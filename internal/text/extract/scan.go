package extract

import "bytes"

// These functions find the ends of things in HTML source exactly where the tokenizer of html.Parse does.

// commentEnd returns the length of the comment that in starts with, or 0 if it has no end.
func commentEnd(in []byte) int {
	for end := len("<!--"); ; {
		next := bytes.IndexByte(in[end:], '>')
		if next < 0 {
			return 0
		}
		end += next + 1
		if bytes.HasSuffix(in[:end], []byte("-->")) || bytes.HasSuffix(in[len("<!--"):end], []byte("--!>")) {
			return end
		}
	}
}

// rawTextEnd returns the offset of the first end tag with this name, or -1.
func rawTextEnd(in []byte, name string) int {
	for at := 0; ; at++ {
		next := bytes.IndexByte(in[at:], '<')
		if next < 0 {
			return -1
		}
		at += next
		if after := at + len("</") + len(name); after < len(in) && in[at+1] == '/' && hasPrefixFold(in[at+2:], name) && endsName(in[after]) {
			return at
		}
	}
}

// mayHideEndTag reports whether a script leaves "<!--" open and then says "<script", after which the next end
// tag is not its own.
func mayHideEndTag(script []byte) bool {
	commented := false
	for {
		at := bytes.IndexByte(script, '<')
		if at < 0 {
			return false
		}
		script = script[at+1:]
		commented = commented || bytes.HasPrefix(script, []byte("!--"))
		if commented && hasPrefixFold(script, "script") {
			return true
		}
	}
}

// mentionsAny reports whether value holds one of the lower-case words, in any letter case.
func mentionsAny(value []byte, words ...string) bool {
	for i, c := range value {
		for _, word := range words {
			if toLower(c) == word[0] && hasPrefixFold(value[i:], word) {
				return true
			}
		}
	}
	return false
}

// tagName appends to buf the lower-case name that starts at in[i], as far as buf has room, and returns its end.
func tagName(buf, in []byte, i int) (name []byte, end int) {
	for ; i < len(in) && !endsName(in[i]); i++ {
		if len(buf) < cap(buf) {
			buf = append(buf, toLower(in[i]))
		}
	}
	return buf, i
}

// attributeAt reads the attribute that starts at in[i], or steps over a space or slash there. It returns the name,
// where the attribute ends, and where the next thing starts.
func attributeAt(in []byte, i int) (key []byte, end, next int) {
	if isSpace(in[i]) || in[i] == '/' {
		return nil, i + 1, i + 1
	}
	end = i + 1
	for end < len(in) && !endsName(in[end]) && in[end] != '=' {
		end++
	}
	key, next = in[i:end], skipSpace(in, end)
	if next == len(in) || in[next] != '=' {
		return key, end, next
	}
	end, next = next+1, skipSpace(in, next+1)
	switch {
	case next == len(in):
		return key, next, next
	case in[next] == '>':
		return key, end, next
	case in[next] == '"' || in[next] == '\'':
		length := bytes.IndexByte(in[next+1:], in[next])
		if length < 0 {
			return key, len(in), len(in)
		}
		return key, next + length + 2, next + length + 2
	}
	for next < len(in) && !isSpace(in[next]) && in[next] != '>' {
		next++
	}
	return key, next, next
}

func skipSpace(in []byte, i int) int {
	for i < len(in) && isSpace(in[i]) {
		i++
	}
	return i
}

func isSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}

func endsName(c byte) bool { return c <= '>' && (c == '>' || c == '/' || isSpace(c)) }
