package read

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
func (a *step) readSite(ctx context.Context, w *Reader, r *Reading) error {
	spool, err := evidence.NewSpool()
	if err != nil {
		return err
	}
	defer spool.Close()
	previous := previousCrawl(r)
	crawled, failure := w.Crawl(ctx, r.Src, previous, spool.Add)
	if r.At, r.Failure = a.Env.Now(), failure; failure != nil {
		return nil
	}

	text := crawled.Text
	if previous != nil && len(crawled.Text) < len(crawled.Site.Pages) {
		before, err := a.Text(context.WithoutCancel(ctx), r.State.Observed.Text)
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
func previousCrawl(r *Reading) *record.Site {
	if r.State.Site == nil || r.State.Observed.URL != r.Src.URL {
		return nil
	}
	site := *r.State.Site
	site.Settled = site.Settled && !r.extentMoved()
	if r.rulesMoved() {
		site.Resume = nil
	}
	return &site
}

// Crawl reads a site, and hands keep the documents of each page that gave text.
func (w *Reader) Crawl(ctx context.Context, src *source.Source, previous *record.Site, keep func(page string, resp *record.Response)) (crawl.Result, *record.Failure) {
	var rendered sync.Map // by the reply that it was made of
	return crawl.Run(ctx, crawl.Job{
		Source: src, Previous: previous, Now: w.env.Now, Client: w.Client,
		Read: func(ctx context.Context, resp *record.Response, start bool) (extract.Result, *record.Failure) {
			o := Options(src)
			if o.Follow = true; !start {
				o.SitePage, o.Anchor, o.MinChars = true, "", 0
			}
			result, document, failure := w.Read(ctx, resp, o, src.Request)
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
