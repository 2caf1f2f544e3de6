package robots

import (
	"net/url"
	"strings"
)

// rule is one Allow or Disallow line.
type rule struct {
	pieces   []string // what lies between its wildcards
	anchored bool     // it ends in "$"
	query    bool     // it spells out a query
	allow    bool
	rank     int // the longer rule wins, and of two as long the one that allows
}

func newRule(pattern string, allow bool) rule {
	pattern = escapeQuery(Normalize(pattern))
	r := rule{allow: allow, query: strings.Contains(pattern, "?"), rank: 2 * len(pattern)}
	if allow {
		r.rank++
	}
	pattern, r.anchored = strings.CutSuffix(pattern, "$")
	for piece := range strings.SplitSeq(pattern, "*") {
		r.pieces = append(r.pieces, escapeSpecial(piece))
	}
	return r
}

// matches takes each piece at its first place. That loses no match, and so there is no backtracking.
func (r *rule) matches(target string) bool {
	rest, ok := strings.CutPrefix(target, r.pieces[0])
	for i := 1; ok && i < len(r.pieces); i++ {
		if r.anchored && i == len(r.pieces)-1 {
			return strings.HasSuffix(rest, r.pieces[i])
		}
		_, rest, ok = strings.Cut(rest, r.pieces[i])
	}
	return ok && (!r.anchored || rest == "")
}

// escapeSpecial spells "*" and "$" as a rule must, where it means the characters themselves.
func escapeSpecial(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "*", "%2A"), "$", "%24")
}

// escapeQuery gives an address inside a query one spelling (RFC 9309, section 2.2.2).
func escapeQuery(s string) string {
	path, query, found := strings.Cut(s, "?")
	if !found {
		return s
	}
	return path + "?" + strings.ReplaceAll(strings.ReplaceAll(query, ":", "%3A"), "/", "%2F")
}

// Normalize returns the one spelling of a path or query (RFC 3986, section 6.2.2): what a URL cannot hold is
// escaped, what needs no escape has none, and escapes are in upper case.
func Normalize(s string) string {
	const hex = "0123456789ABCDEF"
	var out strings.Builder
	out.Grow(len(s))
	for i := 0; i < len(s); i++ {
		c, escaped := s[i], false
		if c == '%' && i+2 < len(s) {
			if plain, err := url.PathUnescape(s[i : i+3]); err == nil {
				c, escaped = plain[0], true
				i += 2
			}
		}
		unreserved := isLetter(c) || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0
		if unreserved || !escaped && strings.IndexByte(":/?[]@!$&'()*+,;=", c) >= 0 {
			out.WriteByte(c)
		} else {
			out.Write([]byte{'%', hex[c>>4], hex[c&15]})
		}
	}
	return out.String()
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
