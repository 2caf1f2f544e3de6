package run

import (
	"context"
	"errors"
	"reflect"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/extract"
)

// rulesMoved reports whether the observed text was read by other rules, or by another extractor.
func (r *reading) rulesMoved() bool {
	return !r.state.Observed.Rules.Equal(r.src.Rules) || r.state.Observed.Extractor != extract.Revision
}

// extentMoved reports whether the observed text came from a crawl of another extent, or from none.
func (r *reading) extentMoved() bool {
	return !reflect.DeepEqual(r.state.Observed.Rules.Crawl, r.src.Rules.Crawl)
}

// onlyRulesMoved looks for proof that the page still holds the text observed before, so that the new text is our
// own doing: the old rules must read that text from the new responses, and any page that is new to a site must have
// come with a wider crawl.
func (a *Archive) onlyRulesMoved(ctx context.Context, w *reader, r *reading, text record.Text, got responses) (bool, error) {
	old := r.state.Observed
	if old == nil || old.URL != r.src.URL {
		return false, nil
	}
	wider := text.IsSite() && (r.extentMoved() || r.state.Site != nil && !r.state.Site.Settled)
	if !wider && !r.rulesMoved() {
		return false, nil
	}
	before, err := a.text(ctx, old.Text)
	if err != nil || len(text) > len(before) && !wider {
		return false, err
	}

	for _, page := range before {
		path := samePage(r, page.Path, text)
		now, watched := text.Page(path)
		if !watched {
			return false, nil
		}
		if now == page.Text {
			continue
		}
		underOldRules := func(from responses, path string) (string, error) {
			resp, err := from(path, old.Rules.Render)
			if errors.Is(err, evidence.ErrNotKept) && old.Rules.Render { // it was no HTML, or is not rendered now
				resp, err = from(path, false)
			}
			if errors.Is(err, evidence.ErrNotKept) {
				return "", nil
			}
			if err != nil {
				return "", err
			}
			result, _ := w.extract(ctx, resp, extract.Options{Rules: old.Rules, MinChars: 1, SitePage: before.IsSite()})
			return result.Text, nil // empty after a failure, which proves nothing
		}
		now, err := underOldRules(got, path)
		then := page.Text
		if err == nil && now != then && old.Extractor != extract.Revision {
			// The old extractor is gone, so this one reads the old response too.
			then, err = underOldRules(a.storedResponses(ctx, r.state, old.Evidence), page.Path)
		}
		if err != nil || now == "" || now != then {
			return false, err
		}
	}
	return true, nil
}

// samePage returns the path in text of a page observed before. A single page that became a site is its start page.
func samePage(r *reading, path string, text record.Text) string {
	if path == "" && text.IsSite() {
		for _, page := range r.Site.Pages {
			if page.URL == r.src.URL {
				return page.Path
			}
		}
	}
	return path
}

// storedResponses reads an evidence commit, which it fetches when first asked.
func (a *Archive) storedResponses(ctx context.Context, s *record.State, commit record.Object) responses {
	return func(page string, rendered bool) (*record.Response, error) {
		stored, err := a.evidence(ctx, s, commit)
		if err != nil {
			return nil, err
		}
		return stored.Response(page, rendered)
	}
}

// evidence opens one of a source's evidence commits. One that was pruned, or whose ref is gone, is ErrNotKept.
func (a *Archive) evidence(ctx context.Context, s *record.State, commit record.Object) (evidence.Stored, error) {
	kept, ok := s.KeptEvidence(commit)
	if !ok || a.view.Refs[record.EvidenceRef(s.ID, kept.N)] != commit {
		return evidence.Stored{}, evidence.ErrNotKept
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.home.Fetch(ctx, 1, commit); err != nil {
		return evidence.Stored{}, err
	}
	return evidence.Open(a.home.Store, commit)
}
