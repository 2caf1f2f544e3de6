package read

import (
	"context"
	"errors"
	"reflect"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/extract"
)

// rulesMoved reports whether the observed text was read by other rules, or by another extractor.
func (r *Reading) rulesMoved() bool {
	return !r.State.Observed.Rules.Equal(r.Src.Rules) || r.State.Observed.Extractor != extract.Revision
}

// extentMoved reports whether the observed text came from a crawl of another extent, or from none.
func (r *Reading) extentMoved() bool {
	return !reflect.DeepEqual(r.State.Observed.Rules.Crawl, r.Src.Rules.Crawl)
}

// onlyRulesMoved looks for proof that the page still holds the text observed before, so that the new text is our
// own doing: the old rules must read that text from the new responses, and any page that is new to a site must have
// come with a wider crawl.
func (a *step) onlyRulesMoved(ctx context.Context, w *Reader, r *Reading, text record.Text, got responses) (bool, error) {
	old := r.State.Observed
	if old == nil || old.URL != r.Src.URL {
		return false, nil
	}
	wider := text.IsSite() && (r.extentMoved() || r.State.Site != nil && !r.State.Site.Settled)
	if !wider && !r.rulesMoved() {
		return false, nil
	}
	before, err := a.Text(ctx, old.Text)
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
			then, err = underOldRules(a.storedResponses(ctx, r.State, old.Evidence), page.Path)
		}
		if err != nil || now == "" || now != then {
			return false, err
		}
	}
	return true, nil
}

// samePage returns the path in text of a page observed before. A single page that became a site is its start page.
func samePage(r *Reading, path string, text record.Text) string {
	if path == "" && text.IsSite() {
		for _, page := range r.Site.Pages {
			if page.URL == r.Src.URL {
				return page.Path
			}
		}
	}
	return path
}

// storedResponses reads an evidence commit, which it fetches when first asked.
func (a *step) storedResponses(ctx context.Context, s *record.State, commit record.Object) responses {
	return func(page string, rendered bool) (*record.Response, error) {
		stored, err := a.Evidence(ctx, s, commit)
		if err != nil {
			return nil, err
		}
		return stored.Response(page, rendered)
	}
}
