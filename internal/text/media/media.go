// Package media tells the type of a reply's body, and turns a body that is text into UTF-8. Everything that reads a
// body asks here, so that the reader and the browser never disagree.
package media

import (
	"bytes"
	"net/url"
	"path"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"fineprint.example/fineprint/internal/record"
)

// Format says which reader a body needs.
type Format int

// The formats. Office is any file in one of the containers that Word and Excel use; only its reader can tell more.
const (
	Unknown Format = iota
	HTML
	PDF
	Office
	JSON
	XML
	YAML
	Calendar
	Text
)

// Type is the type of a body.
type Type struct {
	Format Format
	// Name is the media type without parameters, such as "text/html".
	Name string
}

// IsXHTML reports whether the body is HTML by the rules of XML.
func (t Type) IsXHTML() bool { return t.Name == "application/xhtml+xml" }

// IsDocument reports whether the body is a file to be downloaded and read, such as a PDF.
func (t Type) IsDocument() bool { return t.Format == PDF || t.Format == Office }

// IsText reports whether the body is characters, which Decode can give.
func (t Type) IsText() bool { return t.Format != Unknown && !t.IsDocument() }

// Of believes the Content-Type where the body's first bytes fit it, and else the body. Downloads come as octet
// streams, and error pages under the type of the file that they stand in for.
func Of(reply *record.Reply) Type {
	if reply.Rendered {
		return named("text/html")
	}
	stated := named(reply.Header.Get("Content-Type"))
	start := startOf(reply.Body)
	switch {
	case len(start) == 0 && stated.Format == HTML:
		return stated
	case len(start) == 0:
		return Type{Text, stated.Name}
	case bytes.HasPrefix(start, []byte("%PDF-")), stated.Format == PDF && bytes.Contains(start, []byte("%PDF-")):
		return named("application/pdf")
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("\xD0\xCF\x11\xE0")):
		return Type{Office, named(mimetype.Detect(reply.Body).String()).Name}
	case hasPrefixFold(start, "BEGIN:VCALENDAR"):
		return named("text/calendar")
	case stated.Format == HTML && isFeedStart(start):
		return named("application/xml")
	case stated.Format == HTML && start[0] == '<':
		return stated
	}
	found := detect(reply.Body)
	switch {
	case found.Format == Text && (stated.Format == Unknown || stated.Name == "text/plain") && isYAMLFile(reply.URL):
		return named("application/yaml")
	case stated.Format == Unknown, stated.Format == PDF:
		return found
	case found.Format == Unknown && found.Name != "application/octet-stream": // a known binary type
		return found
	case found.Format == HTML && stated.Name != "text/plain" && (stated.Format == JSON || isPageStart(start)):
		return found
	}
	return stated
}

// ForQuery is Of for a source that has a query, and so expects JSON or YAML whatever the server calls it.
func ForQuery(reply *record.Reply) Type {
	found := Of(reply)
	switch start := startOf(reply.Body); {
	case len(start) == 0, !found.IsText(), reply.Rendered, found.Format == YAML:
	case start[0] == '{' || start[0] == '[':
		found.Format = JSON
	case found.Name == "text/plain":
		found.Format = YAML
	}
	return found
}

// MayBePage reports whether a reply with this Content-Type can be a site's page: HTML, or a PDF, Word or Excel file.
func MayBePage(contentType string) bool {
	stated := named(contentType)
	switch stated.Name {
	case "", "application/octet-stream", "binary/octet-stream", "application/download", "application/force-download",
		"application/x-pdf", "application/msword", "application/vnd.ms-excel":
		return true
	}
	return stated.Format == HTML || stated.Format == PDF || strings.Contains(stated.Name, ".wordprocessingml.") ||
		strings.Contains(stated.Name, ".spreadsheetml.")
}

// detect names a body by its content. A type that has no reader is read as the type that it builds on.
func detect(body []byte) Type {
	detected := mimetype.Detect(body)
	found := named(detected.String())
	for kind := detected; kind != nil && found.Format == Unknown; kind = kind.Parent() {
		found.Format = named(kind.String()).Format
	}
	return found
}

func named(contentType string) Type {
	name, _, _ := strings.Cut(contentType, ";")
	name = strings.ToLower(strings.TrimSpace(name))
	switch {
	case name == "text/html", name == "application/xhtml+xml":
		return Type{HTML, name}
	case name == "application/pdf":
		return Type{PDF, name}
	case name == "text/calendar":
		return Type{Calendar, name}
	case strings.HasSuffix(name, "json"):
		return Type{JSON, name}
	case strings.HasSuffix(name, "/xml"), strings.HasSuffix(name, "+xml"):
		return Type{XML, name}
	case strings.HasSuffix(name, "yaml"):
		return Type{YAML, name}
	case strings.HasPrefix(name, "text/") && name != "text/rtf", strings.HasSuffix(name, "/csv"):
		return Type{Text, name}
	}
	return Type{Unknown, name}
}

// startOf returns the first bytes of a body, after its byte order mark and white space.
func startOf(body []byte) []byte {
	start := bytes.TrimLeft(bytes.TrimPrefix(body, byteOrderMark), " \t\r\n")
	return start[:min(len(start), 512)]
}

func isPageStart(start []byte) bool {
	return hasPrefixFold(start, "<!doctype html") || hasPrefixFold(start, "<html")
}

// isFeedStart finds the feeds that scripts send as HTML because nobody set a type.
func isFeedStart(start []byte) bool {
	for bytes.HasPrefix(start, []byte("<?")) {
		_, start, _ = bytes.Cut(start, []byte("?>"))
		start = bytes.TrimSpace(start)
	}
	return bytes.HasPrefix(start, []byte("<rss")) || bytes.HasPrefix(start, []byte("<feed "))
}

// isYAMLFile goes by the address, since YAML has no signature and most servers call it plain text.
func isYAMLFile(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ending := strings.ToLower(path.Ext(parsed.Path))
	return ending == ".yaml" || ending == ".yml"
}

func hasPrefixFold(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(string(text[:len(prefix)]), prefix)
}
