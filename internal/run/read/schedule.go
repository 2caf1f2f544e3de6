package read

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/source"
)

// How much is read side by side. The fetcher paces the requests; these bound memory and open files.
const (
	hostsAtOnce  = 96
	pagesPerHost = 4 // two on the wire, and two being parsed
	sitesAtOnce  = 16
)

// step is the reading of one run.
type step struct{ *session.Session }

// All reads the sources that wait, within the budget, and then takes pictures with what is left of it.
func All(ctx context.Context, open *session.Session, readings []*Reading, budget time.Duration, progress func(done, of int)) {
	a := &step{open}
	ctx, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	w := NewReader(a.Env)
	defer w.Close()

	waiting := slices.DeleteFunc(slices.Clone(readings), func(r *Reading) bool { return !r.Waits() })
	slices.SortStableFunc(waiting, func(x, y *Reading) int {
		return cmp.Or(trueFirst(x.State.Read.Deferred, y.State.Read.Deferred), x.State.Read.At.Compare(y.State.Read.At))
	})
	var pages, sites []*Reading
	for _, r := range waiting {
		if r.Src.Rules.Crawl == nil {
			pages = append(pages, r)
		} else {
			sites = append(sites, r)
		}
	}
	var count atomic.Int64
	done := func(n int) {
		if progress != nil {
			progress(int(count.Add(int64(n))), len(waiting))
		}
	}

	done(0)
	var both sync.WaitGroup
	both.Go(func() { a.readPages(ctx, w, pages, done) })
	both.Go(func() { a.readSites(ctx, w, sites, done) })
	both.Wait()

	fresh := slices.DeleteFunc(waiting, func(r *Reading) bool { return r.bundle == nil })
	a.takePictures(ctx, w, fresh)
	for _, r := range fresh {
		seen := r.Sighting
		seen.Seen = r.At
		kept, err := r.bundle.Commit(&seen)
		r.Evidence, r.Sighting.Evidence = kept, kept.Commit
		a.Fail(err)
	}
}

func trueFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	}
	return 1
}

// readPages gives each host its own workers, so that a slow one holds up no other.
func (a *step) readPages(ctx context.Context, w *Reader, pages []*Reading, done func(int)) {
	eachAtOnce(hostsAtOnce, groupBy(pages, func(r *Reading) string { return source.Host(r.Src.URL) }), func(_ int, host []*Reading) {
		requests := groupBy(host, func(r *Reading) string { return fmt.Sprint(r.Src.URL, r.Src.Request) })
		eachAtOnce(pagesPerHost, requests, func(_ int, group []*Reading) {
			a.readPage(ctx, w, group)
			done(len(group))
		})
	})
}

// readSites gives each site that has others queued behind it an equal share of the budget that is left.
func (a *step) readSites(ctx context.Context, w *Reader, sites []*Reading, done func(int)) {
	end, _ := ctx.Deadline()
	eachAtOnce(sitesAtOnce, sites, func(i int, r *Reading) {
		turns := (len(sites) - i + sitesAtOnce - 1) / sitesAtOnce
		share, cancel := context.WithTimeout(ctx, time.Until(end)/time.Duration(turns))
		defer cancel()
		a.Fail(a.readSite(share, w, r))
		done(1)
	})
}

// takePictures does changes before baselines, and one page of a host at a time.
func (a *step) takePictures(ctx context.Context, w *Reader, fresh []*Reading) {
	const hosts = 2
	wanted := slices.DeleteFunc(slices.Clone(fresh), func(r *Reading) bool { return !r.Src.Screenshots || !r.pictured })
	slices.SortStableFunc(wanted, func(x, y *Reading) int { return trueFirst(x.State.Accepted != nil, y.State.Accepted != nil) })
	missing := func(r *Reading, why string) { a.NotePicture(r.State.ID, why) }
	for _, r := range fresh {
		if r.Src.Screenshots && !r.pictured {
			missing(r, "It is not a web page.")
		}
	}
	if len(wanted) == 0 || !w.browser.Available() {
		return
	}
	var broken atomic.Int32 // a browser that keeps failing is not waited for again and again
	eachAtOnce(hosts, groupBy(wanted, func(r *Reading) string { return source.Host(r.Src.URL) }), func(_ int, host []*Reading) {
		for _, r := range host {
			if broken.Load() >= 3 {
				missing(r, "The browser kept failing.")
				continue
			}
			jpeg, failure := w.browser.Screenshot(ctx, r.Src.URL, r.Src.Request)
			switch {
			case failure == nil:
				broken.Store(0)
				a.Fail(r.bundle.AddPicture(jpeg))
			case failure.Reason == record.ReasonBudget:
				missing(r, "The run's budget was used up.")
			default:
				if failure.Reason == record.ReasonBrowserFailed || failure.Reason == record.ReasonNoBrowser {
					broken.Add(1)
				}
				missing(r, cmp.Or(failure.Detail, "The browser failed."))
			}
		}
	})
}

// groupBy keeps the order of the items, and orders the groups by their first.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	index := map[string]int{}
	for _, item := range items {
		k := key(item)
		i, known := index[k]
		if !known {
			i, index[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// eachAtOnce calls fn for each item in order, at most limit at a time.
func eachAtOnce[T any](limit int, items []T, fn func(int, T)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(limit, len(items)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
				fn(i, items[i])
			}
		})
	}
	workers.Wait()
}
