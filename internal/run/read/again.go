package read

import (
	"context"
	"maps"
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/track"
	"fineprint.example/fineprint/internal/web/fetch"
)

const (
	// BetweenRequests lets a clock on the page move.
	BetweenRequests = 1100 * time.Millisecond
	// pagesAgain is how many of a site's changed pages are asked for a second time.
	pagesAgain = 3
)

// askAgain makes a second request for a source that keeps changing, to learn which lines differ in every reply. One that
// fails only leaves that unknown.
func (a *step) askAgain(ctx context.Context, r *Reading) error {
	if a.env.Sleep(ctx, BetweenRequests) != nil {
		return nil //nolint:nilerr // the budget is used up
	}
	changed, err := a.changedPages(ctx, r.State.Observed.Text, r.Sighting.Text)
	if err != nil {
		return err
	}
	var first, second string
	for _, page := range changed[:min(len(changed), pagesAgain)] {
		text, err := a.pageText(ctx, page.after)
		if err != nil {
			return err
		}
		if again, failure := a.readAgain(ctx, r, page.path, text); failure == nil {
			first, second = first+text, second+again
		}
	}
	r.Volatile = track.VolatileLines(first, second)
	return nil
}

func (a *step) readAgain(ctx context.Context, r *Reading, path, first string) (string, *record.Failure) {
	v := a.newVisit(r.Src, a.newShare())
	defer v.share.release()
	v.earlier = func() string { return first }
	request := fetch.Request{URL: r.Src.URL, Settings: r.Src.Request}
	if path != "" {
		v.asSitePage()
		request.URL = r.Site.Pages[slices.IndexFunc(r.Site.Pages, func(page record.SitePage) bool { return page.Path == path })].URL
	}
	result, failure := v.read(ctx, request)
	return result.Text, failure
}

// changedPage is a page that two stored texts both have, and differ in.
type changedPage struct {
	path          string
	before, after record.Object
}

// changedPages returns them in the order of their paths.
func (a *step) changedPages(ctx context.Context, before, after record.Object) ([]changedPage, error) {
	old, err := a.storedPages(ctx, before)
	if err != nil {
		return nil, err
	}
	now, err := a.storedPages(ctx, after)
	var changed []changedPage
	for _, path := range slices.Sorted(maps.Keys(now)) {
		if old[path] != "" && old[path] != now[path] {
			changed = append(changed, changedPage{path, old[path], now[path]})
		}
	}
	return changed, err
}
