package browser

import (
	"context"
	"regexp"
	"slices"
	"sync"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/extract"
	"fineprint.example/fineprint/internal/text/media"
)

func isHTML(reply *record.Reply) bool { return media.Of(reply).Format == media.HTML }

func succeeded(reply *record.Reply) bool { return reply.Status/100 == 2 }

// contentType returns the type under which the browser is to show a reply once it is decoded, or false if it would
// not show it.
func contentType(reply *record.Reply) (string, bool) {
	switch kind := media.Of(reply); {
	case kind.IsXHTML():
		return "application/xhtml+xml; charset=utf-8", true
	case kind.Format == media.HTML:
		return "text/html; charset=utf-8", true
	default:
		return "text/plain; charset=utf-8", kind.IsText()
	}
}

var closedShadow = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(<template\s[^<>]*shadowrootmode\s*=\s*["']?)closed`)
})

// withOpenShadows opens the shadow trees that a page declares in its markup, since no script can read a closed one.
func withOpenShadows(page []byte) []byte { return closedShadow().ReplaceAll(page, []byte("${1}open")) }

// checkReply fails a reply whose status is an error, or which the extractor takes for one of the given things.
func checkReply(ctx context.Context, reply *record.Reply, things ...record.Reason) error {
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
