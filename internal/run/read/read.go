// Package read is the step of a run that asks for pages and turns their replies into observations.
package read

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"time"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/track"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/text/extract"
	"fineprint.example/fineprint/internal/web/fetch"
)

// Reading is one source's read, from its choosing to its recording.
type Reading struct {
	track.Observation
	State *record.State  // as it was before; not changed while reading
	Src   *source.Source // nil for an invalid file
	// Passed is set when the failure is only reported, and not recorded.
	Passed bool

	bundle   *evidence.Bundle // set when the text is new
	pictured bool             // a picture would show it
}

// Waits reports whether the source has yet to be read.
func (r *Reading) Waits() bool { return r.Failure == nil && r.Sighting.Version == "" }

// readPage makes one request for the sources that share a URL and request settings.
func (a *step) readPage(ctx context.Context, w *Reader, group []*Reading) {
	src := group[0].Src
	request := fetch.Request{URL: src.URL, Settings: src.Request}
	request.ETag, request.LastModified = validators(group)
	resp, failure := w.Client.Get(ctx, request)
	now := a.Env.Now()
	if failure != nil {
		for _, r := range group {
			r.At, r.Failure = now, failure
		}
		return
	}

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
			r.Sighting, r.Cache = *r.State.Observed, r.State.Cache
		case r.cached() && r.State.Cache.Body == cache.Body:
			r.Sighting = *r.State.Observed
		default:
			a.readReply(ctx, w, r, resp)
		}
	}
}

// cached reports whether the ledger can tell a reply that gives the observed text again. What scripts will make of
// a page, nobody can.
func (r *Reading) cached() bool {
	return r.State.Cache.Key == r.Key && !r.Src.Rules.Render && track.Known(r.State, r.State.Observed) != nil
}

// validators returns those that hold for every source of a group.
func validators(group []*Reading) (etag, lastModified string) {
	first := group[0].State.Cache
	for _, r := range group {
		if !r.cached() || r.State.Cache.ETag != first.ETag || r.State.Cache.LastModified != first.LastModified {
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

func (a *step) readReply(ctx context.Context, w *Reader, r *Reading, resp *record.Response) {
	result, document, failure := w.Read(ctx, resp, Options(r.Src), r.Src.Request)
	if r.Failure = failure; failure != nil {
		return
	}
	r.pictured = result.HTML
	a.Fail(a.sight(ctx, w, r, record.PageText(result.Text), func(_ string, rendered bool) (*record.Response, error) {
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
func (a *step) sight(ctx context.Context, w *Reader, r *Reading, text record.Text, got responses) error {
	r.Sighting = record.Sighting{Version: text.Version(), URL: r.Src.URL, Rules: r.Src.Rules, Extractor: extract.Revision}
	if known := track.Known(r.State, &r.Sighting); known != nil {
		r.Sighting.Text, r.Sighting.Evidence = known.Text, known.Evidence
		if a.Home.Store.Has(known.Text) {
			return nil
		}
	}
	var err error
	if r.Sighting.Text, err = snapshot.PutText(a.Home.Store, text); err != nil || r.Sighting.Evidence != "" {
		return err
	}

	r.bundle = evidence.NewBundle(a.Home.Store)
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
	a.MeasureText(ctx, r.State.AcceptedText(), r.Sighting.Text, text)
	r.Proven, err = a.onlyRulesMoved(ctx, w, r, text, got)
	return err
}
