package escape

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// LinkLabel keeps a label such as "skip ci" from turning its link's brackets into a marker.
func LinkLabel(label string) string {
	if first, _, several := strings.Cut(strings.TrimSpace(label), " "); several &&
		slices.Contains([]string{"skip", "ci", "no", "actions"}, strings.ToLower(first)) {
		return breaker + label
	}
	return label
}

// PercentEncode keeps letters, digits, "-._" and the given characters, except where they would spell a reference.
func PercentEncode(s, keep string) string {
	var out strings.Builder
	out.Grow(len(s))
	for i := range len(s) {
		c := s[i]
		plain := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '.' || c == '_' || c == '-' ||
			strings.IndexByte(keep, c) >= 0
		if !plain || c == '#' && mayBeNumber(s[i+1:]) || c == '-' && liveDash(s[:i], s[i+1:]) {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// MaxAddress is the length in bytes past which an address is not made a link.
const MaxAddress = 1000

// WebAddress returns a watched page's address as a link may hold it. It is empty for what is no web address, and
// for a forge's thread, in which a link would leave a notice.
func WebAddress(raw string) string {
	if len(raw) > MaxAddress || !strings.HasPrefix(raw, "https://") && !strings.HasPrefix(raw, "http://") {
		return ""
	}
	raw, fragment, _ := strings.Cut(raw, "#")
	if !mayBeNumber(fragment) {
		raw += "#" + fragment
	}
	decoded := raw
	if strings.ContainsAny(raw, "%@[") {
		parsed, err := url.Parse(raw)
		if err != nil || parsed.User != nil || strings.HasPrefix(parsed.Host, "[") {
			return ""
		}
		decoded = parsed.Path + "?" + parsed.RawQuery + "#" + parsed.Fragment
	}
	for i := range len(decoded) - 1 {
		if decoded[i] == '/' && mayBeNumber(decoded[i+1:]) && namesThread(decoded[:i]) {
			return ""
		}
	}
	// An entity in a link's address would be decoded.
	if strings.Contains(raw, "&") {
		return PercentEncode(raw, "/:?&=%#+,~")
	}
	return PercentEncode(raw, "/:?=%#+,~;")
}
