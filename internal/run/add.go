package run

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/run/read"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/text/extract"
	"fineprint.example/fineprint/internal/view/escape"
	"fineprint.example/fineprint/internal/view/markdown"
	"fineprint.example/fineprint/internal/web/fetch"
)

// Wish is a page that somebody wants watched.
type Wish struct {
	URL  string
	ID   string // empty for the default
	Site bool
}

// Added is a new source, with what it watches.
type Added struct {
	ID      string    `json:"id"`
	URL     string    `json:"url"`
	File    string    `json:"file"`
	TOML    string    `json:"toml"`
	Text    string    `json:"text"`
	LeftOut []LeftOut `json:"left_out"`
	Pull    *int      `json:"pull"`
}

// LeftOut is text of a page that is not watched.
type LeftOut struct {
	Why   string   `json:"why"`
	Lines []string `json:"lines"`
}

func leftOut(result extract.Result) []LeftOut {
	all := make([]LeftOut, len(result.LeftOut))
	for i, omission := range result.LeftOut {
		all[i] = LeftOut(omission)
	}
	return all
}

// betweenReads lets a clock on the page move.
const betweenReads = 1100 * time.Millisecond

// Draft reads a page twice, and returns a source for it under the given configuration. It writes nothing.
func Draft(ctx context.Context, env session.Env, config *source.Config, wish Wish) (*Added, error) {
	draft := source.Draft{URL: withScheme(wish.URL), Site: wish.Site}
	src, err := parseDraft(config, wish.ID, draft)
	if err != nil {
		return nil, err
	}
	w := read.NewReader(env)
	defer w.Close()

	var reads [2]*record.Response
	for i := range reads {
		if i > 0 {
			if err := env.Sleep(ctx, betweenReads); err != nil {
				return nil, err
			}
		}
		var failure *record.Failure
		if reads[i], failure = readForDraft(ctx, w, src, &draft); failure != nil {
			return nil, unwatchable(failure)
		}
	}
	if reads[0].URL == reads[1].URL {
		draft.URL = reads[0].URL
	} else if from, to := source.Host(draft.URL), source.Host(reads[1].URL); from != to { // it ends at a new address each time
		draft.AllowHosts = []string{to}
	}
	if src, err = parseDraft(config, wish.ID, draft); err != nil {
		return nil, err
	}
	if existing, taken := config.Taken(src.ID); taken {
		return nil, fmt.Errorf("the source %s exists already; choose another name with --id", existing)
	}

	suggestion, failure := w.Extractor.Suggest(ctx, reads[0], reads[1], read.Options(src))
	if failure != nil {
		return nil, unwatchable(failure)
	}
	draft.Anchor, draft.Select, draft.Ignore = suggestion.Anchor, suggestion.Select, suggestion.Ignore
	if src, err = parseDraft(config, src.ID, draft); err != nil {
		return nil, err
	}
	result := suggestion.Result
	return &Added{ID: src.ID, URL: src.URL, File: source.Path(src.ID), TOML: string(draft.TOML()), Text: result.Text, LeftOut: leftOut(result)}, nil
}

// readForDraft returns the document that holds a page's text. Where that takes its scripts, it says so in the draft.
func readForDraft(ctx context.Context, w *read.Reader, src *source.Source, draft *source.Draft) (*record.Response, *record.Failure) {
	resp, failure := w.Client.Get(ctx, fetch.Request{URL: src.URL, Settings: src.Request, WithinDomain: true})
	if failure != nil {
		return nil, failure
	}
	o := read.Options(src)
	o.Rules.Render = o.Rules.Render || draft.Render
	_, document, failure := w.Read(ctx, resp, o, src.Request)
	if failure != nil && failure.Reason == record.ReasonScriptShell && !o.Rules.Render {
		draft.Render, o.Rules.Render = true, true
		_, document, failure = w.Read(ctx, resp, o, src.Request)
	}
	if failure != nil && failure.Reason == record.ReasonNoBrowser {
		failure.Detail = "The page shows its text only after its scripts ran, which takes render = true and a browser."
	}
	return document, failure
}

func unwatchable(failure *record.Failure) error {
	return fmt.Errorf("nothing was added (%s: %s). %s", failure.Reason.Outcome(), failure.Reason, failure.Message())
}

// withScheme completes an address as people type it.
func withScheme(address string) string {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		return "https://" + address
	}
	return address
}

func parseDraft(config *source.Config, id string, draft source.Draft) (*source.Source, error) {
	if id == "" {
		id = source.DefaultID(draft.URL)
	}
	if err := source.CheckID(id); err != nil {
		return nil, err
	}
	return parse(config, id, draft.TOML())
}

func parse(config *source.Config, id string, toml []byte) (*source.Source, error) {
	src, problems := config.Parse(id, toml)
	return src, problemsError(problems)
}

func problemsError(problems []source.Problem) error {
	errs := make([]error, len(problems))
	for i, problem := range problems {
		errs[i] = problem
	}
	return errors.Join(errs...)
}

// Propose reads a page and opens a pull request with its source file.
func (a *Archive) Propose(ctx context.Context, wish Wish) (*Added, error) {
	if a.Forge == nil {
		return nil, errors.New("a pull request needs a forge: set GITHUB_TOKEN, in a checkout whose origin is the archive")
	}
	added, err := Draft(ctx, a.Env, a.Config, wish)
	if err != nil {
		return nil, err
	}
	commit, err := a.fileCommit(added.File, []byte(added.TOML), "Watch "+escape.Inert(added.ID))
	if err != nil {
		return nil, err
	}
	var omitted []string
	for _, part := range added.LeftOut {
		for _, line := range part.Lines {
			omitted = append(omitted, part.Why+": "+line)
		}
	}
	title, body := markdown.SourcePull(added.ID, added.URL, a.Who(), added.Text, omitted)
	_, number, err := a.propose(ctx, "source", commit, title, body)
	added.Pull = &number
	return added, err
}

// Commit writes one file on the default branch, as the person who gives the command.
func (a *Archive) Commit(ctx context.Context, path string, data []byte, subject string) error {
	commit, err := a.fileCommit(path, data, subject)
	if err != nil {
		return err
	}
	return a.Home.Advance(ctx, a.View, commit)
}

func (a *Archive) fileCommit(path string, data []byte, subject string) (record.Object, error) {
	blob, err := a.Home.Store.PutBlob(data)
	if err != nil {
		return "", err
	}
	return snapshot.Commit(a.Home.Store, a.View.Main, []git.Edit{{Path: path, ID: blob}}, a.Env.Signature(a.Home.Checkout), subject+"\n")
}
