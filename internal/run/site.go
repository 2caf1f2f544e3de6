package run

import (
	"context"
	"sync"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/text/extract"
	"fineprint.example/fineprint/internal/web/crawl"
)

// readSite crawls a site. A page that was not read well this time keeps its last text.
func (a *Archive) readSite(ctx context.Context, w *reader, r *reading) error {
	spool, err := evidence.NewSpool()
	if err != nil {
		return err
	}
	defer spool.Close()
	previous := previousCrawl(r)
	crawled, failure := w.crawl(ctx, r.src, previous, spool.Add)
	if r.At, r.Failure = a.env.now(), failure; failure != nil {
		return nil
	}

	text := crawled.Text
	if previous != nil && len(crawled.Text) < len(crawled.Site.Pages) {
		before, err := a.text(context.WithoutCancel(ctx), r.state.Observed.Text)
		if err != nil {
			return err
		}
		for _, page := range crawled.Site.Pages {
			_, read := crawled.Text.Page(page.Path)
			if last, had := before.Page(page.Path); had && !read {
				text = append(text, record.Page{Path: page.Path, Text: last})
			}
		}
		text.Sort()
	}
	r.Site, r.pictured = &crawled.Site, true
	return a.sight(ctx, w, r, text, spool.Response)
}

// previousCrawl returns what the last crawl of this address left. Under other rules it has to start over.
func previousCrawl(r *reading) *record.Site {
	if r.state.Site == nil || r.state.Observed.URL != r.src.URL {
		return nil
	}
	site := *r.state.Site
	site.Settled = site.Settled && !r.extentMoved()
	if r.rulesMoved() {
		site.Resume = nil
	}
	return &site
}

// crawl reads a site, and hands keep the documents of each page that gave text.
func (w *reader) crawl(ctx context.Context, src *source.Source, previous *record.Site, keep func(page string, resp *record.Response)) (crawl.Result, *record.Failure) {
	var rendered sync.Map // by the reply that it was made of
	return crawl.Run(ctx, crawl.Job{
		Source: src, Previous: previous, Now: w.env.now, Client: w.client,
		Read: func(ctx context.Context, resp *record.Response, start bool) (extract.Result, *record.Failure) {
			o := options(src)
			if o.Follow = true; !start {
				o.SitePage, o.Anchor, o.MinChars = true, "", 0
			}
			result, document, failure := w.read(ctx, resp, o, src.Request)
			if failure == nil && document.Rendered {
				rendered.Store(resp, document)
			}
			return result, failure
		},
		Keep: func(page string, resp *record.Response) {
			keep(page, resp)
			if document, ok := rendered.LoadAndDelete(resp); ok {
				keep(page, document.(*record.Response))
			}
		},
	})
}
