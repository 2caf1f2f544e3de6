package extract

import (
	"bytes"
	"mime"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/net/html/charset"

	"fineprint.example/fineprint/internal/record"
)

type format int

const (
	formatUnknown format = iota
	formatHTML
	formatPDF
	formatJSON
	formatXML
	formatText
)

// media is the type of a reply.
type media struct {
	format format
	name   string
}

const byteOrderMark = "\uFEFF"

// mediaOf believes the Content-Type where the body's first bytes fit it, and else the body. Downloads come as
// octet streams, and error pages under the type of the file that they stand in for.
func mediaOf(resp *record.Response, wantJSON bool) media {
	if resp.Rendered {
		return media{formatHTML, "text/html"}
	}
	name, _, _ := strings.Cut(resp.Header.Get("Content-Type"), ";")
	stated := mediaNamed(strings.ToLower(strings.TrimSpace(name)))
	start := bytes.TrimLeft(bytes.TrimPrefix(resp.Body, []byte(byteOrderMark)), " \t\r\n")
	start = start[:min(len(start), 512)]
	switch {
	case len(start) == 0 && stated.format == formatHTML:
		return stated
	case len(start) == 0:
		return media{formatText, stated.name}
	case bytes.HasPrefix(start, []byte("%PDF-")):
		return media{formatPDF, "application/pdf"}
	case wantJSON && (start[0] == '{' || start[0] == '['):
		return media{formatJSON, stated.name}
	case stated.format == formatHTML && start[0] == '<':
		return stated
	case stated.format == formatPDF && bytes.Contains(start, []byte("%PDF-")):
		return stated
	}
	detected := mimetype.Detect(resp.Body)
	found := media{name: detected.String()}
	for kind := detected; kind != nil && found.format == formatUnknown; kind = kind.Parent() {
		name, _, _ := strings.Cut(kind.String(), ";")
		found.format = mediaNamed(name).format
	}
	switch {
	case stated.format == formatUnknown, stated.format == formatPDF:
		return found
	case found.format == formatUnknown && detected.Parent() != nil: // a known binary type
		return found
	case found.format == formatHTML && stated.name != "text/plain" && (stated.format == formatJSON || isDocumentStart(start)):
		return found
	}
	return stated
}

func isDocumentStart(start []byte) bool {
	return hasPrefixFold(start, "<!doctype html") || hasPrefixFold(start, "<html")
}

func mediaNamed(name string) media {
	switch {
	case name == "text/html", name == "application/xhtml+xml":
		return media{formatHTML, name}
	case name == "application/pdf":
		return media{formatPDF, name}
	case strings.HasSuffix(name, "json"):
		return media{formatJSON, name}
	case strings.HasSuffix(name, "/xml"), strings.HasSuffix(name, "+xml"):
		return media{formatXML, name}
	case strings.HasPrefix(name, "text/") && name != "text/rtf", strings.HasSuffix(name, "yaml"), strings.HasSuffix(name, "/csv"):
		return media{formatText, name}
	}
	return media{formatUnknown, name}
}

// decode returns the body as UTF-8. That may be resp.Body itself, stray bytes included.
func decode(resp *record.Response, format format) []byte {
	body := resp.Body
	if !resp.Rendered {
		contentType := resp.Header.Get("Content-Type")
		if _, params, _ := mime.ParseMediaType(contentType); params["charset"] == "" {
			sample := body
			if format == formatHTML { // mimetype reads the first kilobyte, which scripts and styles would fill
				sample = trim([]byte("<html>"), body[:min(len(body), 256<<10)])
			}
			contentType = mimetype.Detect(sample).String()
		}
		if encoding, name, _ := charset.DetermineEncoding(body, contentType); name != "utf-8" {
			body, _ = encoding.NewDecoder().Bytes(body) // decoders replace what they cannot read, and never fail
		}
	}
	return bytes.TrimPrefix(body, []byte(byteOrderMark))
}
