package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"time"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/track"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/text/extract"
	"fineprint.example/fineprint/internal/web/browser"
	"fineprint.example/fineprint/internal/web/fetch"
	"fineprint.example/fineprint/internal/web/guard"
)

// reading is one source's read, from its choosing to its recording.
type reading struct {
	track.Observation
	state *record.State  // as it was before; not changed while reading
	src   *source.Source // nil for an invalid file
	// passed is set when the failure is only reported, and not recorded.
	passed bool

	bundle   *evidence.Bundle // set when the text is new
	pictured bool             // a picture would show it
}

// waits reports whether the source has yet to be read.
func (r *reading) waits() bool { return r.Failure == nil && r.Sighting.Version == "" }

// reader holds all that reads pages.
type reader struct {
	env       Env
	client    *fetch.Client
	extractor *extract.Reader
	browser   *browser.Browser
	// cores bounds how many replies are parsed at once, and so the memory that parsing takes.
	cores chan struct{}
}

func newReader(env Env) *reader {
	g := cmp.Or(env.Guard, &guard.Guard{})
	return &reader{
		env:       env,
		client:    fetch.New(fetch.Options{Guard: g, Version: env.Version, RootCAs: env.RootCAs, Now: env.Now}),
		extractor: extract.NewReader(env.CacheDir),
		browser:   browser.New(browser.Options{Guard: g, Getenv: env.Getenv, Version: env.Version}),
		cores:     make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
}

func (w *reader) close() {
	w.client.Close()
	if err := errors.Join(w.extractor.Close(), w.browser.Close()); err != nil {
		w.env.Note(err.Error())
	}
}

func options(src *source.Source) extract.Options {
	return extract.Options{Rules: src.Rules, Anchor: src.Anchor, MinChars: src.MinChars}
}

func (w *reader) extract(ctx context.Context, resp *record.Response, o extract.Options) (extract.Result, *record.Failure) {
	w.cores <- struct{}{}
	defer func() { <-w.cores }()
	return w.extractor.Read(ctx, resp, o)
}

// read returns a reply's text, and the document that it was taken from: the reply, or what its scripts made of it.
func (w *reader) read(ctx context.Context, resp *record.Response, o extract.Options, settings source.Request) (extract.Result, *record.Response, *record.Failure) {
	result, failure := w.extract(ctx, resp, o)
	if o.Rules.Render && (failure == nil || failure.Reason != record.ReasonBotWall) { // a challenge is never run
		if resp, failure = w.browser.Render(ctx, resp, settings); failure != nil {
			return extract.Result{}, nil, failure
		}
		result, failure = w.extract(ctx, resp, o)
	}
	if failure != nil {
		failure.RetryAfter = fetch.RetryAfter(resp, w.env.Now())
	}
	return result, resp, failure
}

// readPage makes one request for the sources that share a URL and request settings.
func (a *Archive) readPage(ctx context.Context, w *reader, group []*reading) {
	src := group[0].src
	request := fetch.Request{URL: src.URL, Settings: src.Request}
	request.ETag, request.LastModified = validators(group)
	resp, failure := w.client.Get(ctx, request)
	now := a.env.now()
	if failure != nil {
		for _, r := range group {
			r.At, r.Failure = now, failure
		}
		return
	}
	defer fetch.Release(resp)

	var cache record.Cache
	if resp.Status != http.StatusNotModified {
		cache.Body = bodyHash(resp)
		cache.ETag, cache.LastModified = fetch.Validators(src.URL, resp)
	}
	for _, r := range group {
		r.At, r.Cache = now, cache
		r.Cache.Key = r.Key
		switch {
		case resp.Status == http.StatusNotModified:
			r.Sighting, r.Cache = *r.state.Observed, r.state.Cache
		case r.cached() && r.state.Cache.Body == cache.Body:
			r.Sighting = *r.state.Observed
		default:
			a.readReply(ctx, w, r, resp)
		}
	}
}

// cached reports whether the ledger can tell a reply that gives the observed text again. What scripts will make of
// a page, nobody can.
func (r *reading) cached() bool {
	return r.state.Cache.Key == r.Key && !r.src.Rules.Render && track.Known(r.state, r.state.Observed) != nil
}

// validators returns those that hold for every source of a group.
func validators(group []*reading) (etag, lastModified string) {
	first := group[0].state.Cache
	for _, r := range group {
		if !r.cached() || r.state.Cache.ETag != first.ETag || r.state.Cache.LastModified != first.LastModified {
			return "", ""
		}
	}
	return first.ETag, first.LastModified
}

// bodyHash covers all of a reply that bears on its text. Half a SHA-256 keeps a quiet run's entry small.
func bodyHash(resp *record.Response) string {
	hash := sha256.New()
	fmt.Fprintln(hash, resp.Status, resp.URL, resp.Header.Get("Content-Type"))
	hash.Write(resp.Body)
	return hex.EncodeToString(hash.Sum(nil)[:sha256.Size/2])
}

func (a *Archive) readReply(ctx context.Context, w *reader, r *reading, resp *record.Response) {
	result, document, failure := w.read(ctx, resp, options(r.src), r.src.Request)
	if r.Failure = failure; failure != nil {
		return
	}
	r.pictured = result.HTML
	a.fail(a.sight(ctx, w, r, record.PageText(result.Text), func(_ string, rendered bool) (*record.Response, error) {
		switch {
		case !rendered:
			return resp, nil
		case document.Rendered:
			return document, nil
		}
		return nil, evidence.ErrNotKept
	}))
}

// responses returns a page's response, or the document that its scripts made of it, or evidence.ErrNotKept.
type responses func(page string, rendered bool) (*record.Response, error)

// sight completes a reading that gave a text. A new text goes to the store at once with its responses, so that a
// run holds no more pages in memory than it is working on.
func (a *Archive) sight(ctx context.Context, w *reader, r *reading, text record.Text, got responses) error {
	r.Sighting = record.Sighting{Version: text.Version(), URL: r.src.URL, Rules: r.src.Rules, Extractor: extract.Revision}
	if known := track.Known(r.state, &r.Sighting); known != nil {
		r.Sighting.Text, r.Sighting.Evidence = known.Text, known.Evidence
		if a.home.Store.Has(known.Text) {
			return nil
		}
	}
	var err error
	if r.Sighting.Text, err = snapshot.PutText(a.home.Store, text); err != nil || r.Sighting.Evidence != "" {
		return err
	}

	r.bundle = evidence.NewBundle(a.home.Store)
	for _, page := range text {
		for _, rendered := range []bool{false, true} {
			resp, err := got(page.Path, rendered)
			if err == nil {
				err = r.bundle.AddResponse(page.Path, resp)
			}
			if err != nil && !errors.Is(err, evidence.ErrNotKept) {
				return err
			}
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute) // the page is read: the budget cannot undo that
	defer cancel()
	a.measureText(ctx, r.state.AcceptedText(), r.Sighting.Text, text)
	r.Proven, err = a.onlyRulesMoved(ctx, w, r, text, got)
	return err
}
