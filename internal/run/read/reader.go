package read

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/text/extract"
	"fineprint.example/fineprint/internal/wait"
	"fineprint.example/fineprint/internal/web/browser"
	"fineprint.example/fineprint/internal/web/fetch"
	"fineprint.example/fineprint/internal/web/guard"
)

// Reader holds all that reads pages.
type Reader struct {
	env       session.Env
	Client    *fetch.Client
	Extractor *extract.Reader
	browser   *browser.Browser
	// cores bounds how many replies are parsed at once, and so the memory that parsing takes.
	cores chan struct{}
}

func NewReader(env session.Env) *Reader {
	g := cmp.Or(env.Guard, &guard.Guard{})
	return &Reader{
		env:       env,
		Client:    fetch.New(fetch.Options{Guard: g, Version: env.Version, RootCAs: env.RootCAs, Now: env.Clock}),
		Extractor: extract.NewReader(env.CacheDir),
		browser:   browser.New(browser.Options{Guard: g, Getenv: env.Getenv, Version: env.Version}),
		cores:     make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
}

func (w *Reader) Close() {
	w.Client.Close()
	if err := errors.Join(w.Extractor.Close(), w.browser.Close()); err != nil {
		w.env.Note(err.Error())
	}
}

func Options(src *source.Source) extract.Options {
	return extract.Options{Rules: src.Rules, Anchor: src.Anchor, MinChars: src.MinChars}
}

func (w *Reader) extract(ctx context.Context, resp *record.Response, o extract.Options) (extract.Result, *record.Failure) {
	w.cores <- struct{}{}
	defer func() { <-w.cores }()
	return w.Extractor.Read(ctx, resp, o)
}

// Read returns a reply's text, and the document that it was taken from: the reply, or what its scripts made of it.
func (w *Reader) Read(ctx context.Context, resp *record.Response, o extract.Options, settings source.Request) (extract.Result, *record.Response, *record.Failure) {
	result, failure := w.extract(ctx, resp, o)
	if o.Rules.Render && (failure == nil || failure.Reason != record.ReasonBotWall) { // a challenge is never run
		if resp, failure = w.browser.Render(ctx, resp, settings); failure != nil {
			return extract.Result{}, nil, failure
		}
		result, failure = w.extract(ctx, resp, o)
	}
	if failure != nil {
		failure.RetryAfter = wait.RetryAfter(resp.Header, w.env.Clock())
	}
	return result, resp, failure
}
