package report

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"fineprint.example/fineprint/internal/record"
)

// forge spells the addresses of an archive. With no forge, each is empty.
type forge record.Links

func (f forge) address(github, gitea, rest string) string {
	if f.Repository == "" {
		return ""
	}
	if f.Gitea {
		github = gitea
	}
	return strings.TrimSuffix(f.Repository, "/") + github + percentEncode(rest, "/")
}

func (f forge) pull(n int) string { return f.address("/pull/", "/pulls/", strconv.Itoa(n)) }

// PullAddress returns the web address of a pull request, or "" with no forge.
func PullAddress(links record.Links, n int) string { return forge(links).pull(n) }

// IssueAddress returns the web address of an issue, or "" for none or with no forge.
func IssueAddress(links record.Links, n int) string {
	if n == 0 {
		return ""
	}
	return forge(links).address("/issues/", "/issues/", strconv.Itoa(n))
}

func (f forge) commit(commit record.Object) string {
	if commit == "" {
		return ""
	}
	return f.address("/commit/", "/commit/", string(commit))
}

func (f forge) file(commit record.Object, path string) string {
	if commit == "" {
		return ""
	}
	return f.address("/blob/", "/src/commit/", string(commit)+"/"+path)
}

func (f forge) onBranch(branch, path string) string {
	return f.address("/blob/", "/src/branch/", branch+"/"+path)
}

func (f forge) editSource(branch, id string) string {
	return f.address("/edit/", "/_edit/", branch+"/sources/"+id+".toml")
}

// picture stays on the forge's own host, where the reader is logged in, so that it shows in a private repository.
func (f forge) picture(evidence record.Object) string {
	address := f.address("/blob/", "/raw/commit/", string(evidence)+"/"+record.ScreenshotFile)
	if !f.Gitea {
		address += "?raw=true"
	}
	return address
}

func (f forge) pullLink(n int) string { return link("#"+strconv.Itoa(n), f.pull(n)) }

// link takes a label that is already Markdown, and returns it alone where there is no address.
func link(label, address string) string {
	if address == "" {
		return label
	}
	// A source named "skip ci" would turn the link's own brackets into a marker.
	if first, _, several := strings.Cut(strings.TrimSpace(label), " "); several &&
		slices.Contains([]string{"skip", "ci", "no", "actions"}, strings.ToLower(first)) {
		label = breaker + label
	}
	return "[" + label + "](" + address + ")"
}

// percentEncode keeps letters, digits, "-._" and the given characters, except where they would spell a reference.
func percentEncode(s, keep string) string {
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

const maxAddress = 1000

// webAddress returns a watched page's address as a link may hold it. It is empty for what is no web address, and
// for a forge's thread, in which a link would leave a notice.
func webAddress(raw string) string {
	if len(raw) > maxAddress || !strings.HasPrefix(raw, "https://") && !strings.HasPrefix(raw, "http://") {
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
		return percentEncode(raw, "/:?&=%#+,~")
	}
	return percentEncode(raw, "/:?=%#+,~;")
}

// pageLink shows a watched page's address, and links to it.
func pageLink(raw string) string {
	return link(name(strings.TrimPrefix(raw, "https://")), webAddress(raw))
}
