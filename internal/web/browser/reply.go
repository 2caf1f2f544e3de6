package browser

import (
	"bytes"
	"context"
	"mime"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gabriel-vasile/mimetype"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/extract"
)

// mediaType returns what a reply declares itself to be, or what it looks like where that says nothing or is
// plainly wrong.
func mediaType(reply *record.Response) (kind string, params map[string]string) {
	kind, params, _ = mime.ParseMediaType(reply.Header.Get("Content-Type"))
	if kind == "" || kind == "application/octet-stream" || bytes.HasPrefix(reply.Body, []byte("%PDF-")) {
		kind, params, _ = mime.ParseMediaType(mimetype.Detect(reply.Body).String())
	}
	return kind, params
}

func isHTML(reply *record.Response) bool {
	kind, _ := mediaType(reply)
	return kind == "text/html" || kind == "application/xhtml+xml"
}

func succeeded(reply *record.Response) bool { return reply.Status/100 == 2 }

// contentType returns the type under which the browser is to show a reply, or false if it would not show it.
// It names the encoding, since a browser left to guess would not read the text as the extractor does.
func contentType(reply *record.Response) (string, bool) {
	kind, params := mediaType(reply)
	switch {
	case isHTML(reply):
	case strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "json") || strings.HasSuffix(kind, "xml"):
		kind = "text/plain"
	default:
		return "", false
	}
	if params["charset"] == "" {
		_, params, _ = mime.ParseMediaType(mimetype.Detect(reply.Body).String())
	}
	return mime.FormatMediaType(kind, params), true
}

var closedShadow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(<template\s[^<>]*shadowrootmode\s*=\s*["']?)closed`)
})

// withOpenShadows opens the shadow trees that a page declares in its markup, since no script can read a closed one.
func withOpenShadows(page []byte) []byte { return closedShadow().ReplaceAll(page, []byte("${1}open")) }

// checkReply fails a reply whose status is an error, or which the extractor takes for one of the given things.
func checkReply(ctx context.Context, reply *record.Response, things ...record.Reason) error {
	if succeeded(reply) && !isHTML(reply) {
		return nil
	}
	reader := extract.NewReader("")
	defer reader.Close()
	_, failure := reader.Read(ctx, reply, extract.Options{})
	if failure != nil && (!succeeded(reply) || slices.Contains(things, failure.Reason)) {
		return &pageError{failure}
	}
	return nil
}
