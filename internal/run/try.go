package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/track"
	"fineprint.example/fineprint/internal/run/read"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/text/extract"
	"fineprint.example/fineprint/internal/web/fetch"
)

// Trial is a read that was not recorded.
type Trial struct {
	SourceResult
	URL     string      `json:"url"`
	Text    record.Text `json:"-"`
	LeftOut []LeftOut   `json:"left_out"`
	Notes   []string    `json:"notes"`
}

// Try reads a source by its id, an address, a source file, or a saved page. It writes nothing, and but for an id it
// needs no archive.
func Try(ctx context.Context, env session.Env, dir, target string) (*Trial, error) {
	config := source.Load(nil)
	workspace, err := OpenWorkspace(env, dir)
	if err == nil {
		config = workspace.Config
	} else if !errors.Is(err, git.ErrNoRepository) {
		return nil, err
	}
	if id, exists := config.Taken(strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(target), source.Dir+"/"), ".toml")); exists {
		return trySource(ctx, env, dir, config, id)
	}

	path := target
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	data, errFile := os.ReadFile(path)
	var src *source.Source
	var saved *record.Response
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case errFile == nil && extension == ".toml":
		src, err = parse(config, source.MakeID(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), data)
	case errFile == nil:
		src, err = parseDraft(config, source.MakeID(filepath.Base(path)), source.Draft{URL: "https://file.invalid/"})
		kind, _, _ := strings.Cut(mime.TypeByExtension(extension), ";") // the table's charset says nothing of this file
		saved = &record.Response{URL: "https://file.invalid/", Status: http.StatusOK, Header: http.Header{"Content-Type": {kind}}, Body: data}
	case strings.Contains(target, "://"):
		src, err = parseDraft(config, "", source.Draft{URL: target})
	case workspace != nil: // a published archive has sources that its checkout may lack
		return trySource(ctx, env, dir, nil, target)
	default:
		return nil, fmt.Errorf("%q is no file, and this is no archive; an address starts with https://", target)
	}
	if err != nil {
		return nil, err
	}
	trial := try(ctx, env, src, saved, &record.State{})
	if saved != nil {
		trial.URL = ""
	}
	return trial, nil
}

// trySource reads by the work tree's configuration, so that an edit can be tried before it is committed, or for a
// nil one by the home's.
func trySource(ctx context.Context, env session.Env, dir string, config *source.Config, id string) (_ *Trial, err error) {
	a, err := Open(ctx, env, dir, session.Access{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	config = cmp.Or(config, a.Config)
	switch src := config.Source(id); {
	case slices.Contains(config.Invalid, id):
		return nil, problemsError(config.ProblemsOf(id))
	case src == nil:
		return nil, fmt.Errorf("%q is no source and no file; an address starts with https://", id)
	case src.Policy.Manual:
		return nil, fmt.Errorf("%s is manual, and is never fetched", id)
	default:
		return try(ctx, env, src, nil, a.Ledger.Ensure(id)), nil
	}
}

// try reads a source, or its saved reply, and judges the text against a state that is then thrown away.
func try(ctx context.Context, env session.Env, src *source.Source, saved *record.Response, state *record.State) *Trial {
	w := read.NewReader(env)
	defer w.Close()
	trial := &Trial{URL: src.URL, LeftOut: []LeftOut{}, Notes: []string{}}
	o := track.Observation{At: env.Now()}
	if src.Rules.Crawl != nil && saved == nil {
		crawled, failure := w.Crawl(ctx, src, nil, func(string, *record.Response) {})
		trial.Text, trial.Notes, o.Failure = crawled.Text, append(trial.Notes, crawled.Site.Notes...), failure
	} else {
		resp := saved
		if resp == nil {
			resp, o.Failure = w.Client.Get(ctx, fetch.Request{URL: src.URL, Settings: src.Request})
		}
		if o.Failure == nil {
			explained := read.Options(src)
			explained.Explain = true
			var result extract.Result
			result, _, o.Failure = w.Read(ctx, resp, explained, src.Request)
			trial.Text, trial.LeftOut = record.PageText(result.Text), leftOut(result)
		}
	}

	failure := o.Failure
	if failure == nil {
		o.Sighting = record.Sighting{Version: trial.Text.Version(), URL: src.URL}
		tracker := track.Tracker{Measure: func(_, _ record.Object) record.Summary { return record.Summary{} }}
		tracker.Observe(state, o)
		failure = state.Read.Failure
	} else {
		trial.Text = nil
	}
	trial.SourceResult = resultOf(state, failure)
	trial.ID = src.ID
	if trial.Kind == record.KindChange {
		trial.Kind = "" // only a run looks for the proof of a rebaseline
	}
	return trial
}
