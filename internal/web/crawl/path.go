package crawl

import (
	"cmp"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"fineprint.example/fineprint/internal/record"
)

const (
	// maxPath leaves room for the archive's own folders within the 260 characters of Windows.
	maxPath  = 120
	maxSlug  = 40
	hashSize = 16
)

// PagePath returns the file of a page, such as "legal/terms.txt" for "/legal/terms" and "legal/index.txt" for
// "/legal/". It depends only on the cleaned path and query.
//
// The result is lower-case ASCII that every file system and Git take as it is. A part that cannot be spelled so
// gets a hash behind a plus sign, which plain parts lack, and thus no two pages share a file.
func PagePath(u *url.URL) string {
	escaped, query := cleanPath(u), cleanQuery(u)
	parts := strings.Split(strings.TrimPrefix(escaped, "/"), "/")
	last := len(parts) - 1
	leaf := parts[last]
	for i, part := range parts[:last] {
		if !isPlain(part) || strings.HasSuffix(part, ".txt") { // a folder must not take the name of a file
			parts[i] = slug(part) + "+" + hash(part)
		}
	}
	switch {
	case query != "":
		parts[last] = slug(cmp.Or(leaf, "index")+"?"+query) + "+" + hash(leaf+"?"+query)
	case leaf == "":
		parts[last] = "index"
	case leaf == "index" || !isPlain(leaf):
		parts[last] = slug(leaf) + "+" + hash(leaf)
	}
	if file := strings.Join(parts, "/") + ".txt"; len(file) <= maxPath {
		return file
	}
	return slug(escaped[strings.LastIndex(strings.TrimRight(escaped, "/"), "/")+1:]) + "++" + hash(escaped+"?"+query) + ".txt"
}

func pathOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "page++" + hash(address) + ".txt"
	}
	return PagePath(u)
}

func hash(text string) string { return record.Sum([]byte(text))[:hashSize] }

func isPlain(part string) bool {
	if part == "" || part[0] == '.' || part[0] == '-' || part[len(part)-1] == '.' {
		return false
	}
	// Windows keeps these names for devices, whatever their extension.
	switch stem, _, _ := strings.Cut(part, "."); {
	case stem == "con", stem == "prn", stem == "aux", stem == "nul":
		return false
	case len(stem) == 4 && (stem[:3] == "com" || stem[:3] == "lpt") && unicode.IsDigit(rune(stem[3])):
		return false
	}
	return !strings.ContainsFunc(part, func(r rune) bool { return !isAlphanumeric(r) && r != '-' && r != '_' && r != '.' })
}

func isAlphanumeric(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }

// slug returns what is left to read of an escaped part: its ASCII letters and digits, without their accents.
func slug(part string) string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(unescape(part)))
	words := strings.Join(strings.FieldsFunc(bare, func(r rune) bool { return !isAlphanumeric(r) }), "-")
	return cmp.Or(strings.TrimSuffix(words[:min(len(words), maxSlug)], "-"), "page")
}
