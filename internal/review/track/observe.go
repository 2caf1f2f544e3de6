package track

import (
	"slices"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/record"
)

// calmReads is how many reads in a row must show the accepted text to withdraw an unstable source's candidate.
const calmReads = 3

// Observation is what one read found: a Failure, or a text.
type Observation struct {
	At      time.Time
	Key     string // stands for the settings of the read
	Failure *record.Failure

	Sighting record.Sighting // Seen and After are filled in here
	Evidence record.Evidence // of a text that is not Known
	// Proven says that the page still holds the text observed before: only our rules or extractor moved.
	Proven bool
	Cache  record.Cache
	Site   *record.Site
}

// Observe applies one read.
func (t *Tracker) Observe(s *record.State, o Observation) {
	switch {
	case o.Failure != nil && o.Failure.Reason.Outcome() == record.Deferred:
		s.Read.Deferred = true
		return
	case o.Failure != nil:
		t.fail(s, o)
	default:
		t.see(s, o)
	}
	if s.Pending != nil && s.Read.Outcome != record.Unchanged {
		s.Pending.Calm = 0
	}
	entry := record.ReadEntry{Source: s.ID, At: o.At, Outcome: s.Read.Outcome}
	if s.Read.Failure != nil {
		entry.Reason = s.Read.Failure.Reason
	}
	t.Reads = append(t.Reads, entry)
}

// see is the table of what a text means.
func (t *Tracker) see(s *record.State, o Observation) {
	before, lastSeen := s.Observed, s.Read.At
	if s.Read.Failures > 0 {
		lastSeen = s.LastGoodRead
		if !isRejected(s, &o.Sighting) {
			t.emit(s, o.At, record.Event{Type: record.EventRecovered, Count: s.Read.Failures, Since: s.Read.FailingSince})
		}
	}
	t.sight(s, o, lastSeen)
	t.crawled(s, o)
	s.Cache = o.Cache
	s.Read = record.Read{At: o.At, Key: o.Key, Deferred: o.Site != nil && len(o.Site.Resume) > 0}

	switch seen, pending := s.Observed, s.Pending; {
	case isRejected(s, seen): // a rejected version is no reading of the page: nothing moves, and nothing is renewed
		judge(s)
		return

	case pending != nil && pending.Same(seen): // the same text again

	case isAccepted(s, seen) && pending == nil: // unchanged

	case isAccepted(s, seen) && pending.Unstable && pending.Calm+1 < calmReads: // it may flip again
		pending.Calm++

	case isAccepted(s, seen): // the accepted text again
		t.withdraw(s, o.At)

	default: // newer text, or a withdrawn version returns
		t.propose(s, proposal{
			at:       o.At,
			since:    o.At,
			proven:   o.Proven && quiet(s, before),
			fleeting: pending != nil && !lastSeen.After(pending.Seen),
			evidence: o.Evidence,
		})
	}
	s.LastGoodRead = stalest(o)
	judge(s)
}

// quiet reports whether no change of the page was waiting when it showed the text before.
func quiet(s *record.State, before *record.Sighting) bool {
	if s.Pending != nil {
		return s.Pending.Kind == record.KindRebaseline && s.Pending.Same(before)
	}
	return isAccepted(s, before)
}

// sight makes the observation's text the observed one.
func (t *Tracker) sight(s *record.State, o Observation, lastSeen time.Time) {
	seen := o.Sighting
	if known := Known(s, &seen); known != nil {
		seen.Evidence = known.Evidence
	}
	if s.Observed.Same(&seen) {
		seen.Seen, seen.After = s.Observed.Seen, s.Observed.After
	} else {
		seen.Seen = o.At
		if s.Observed != nil {
			seen.After = lastSeen
		}
		t.emit(s, o.At, record.Event{Type: record.EventObserved, Version: seen.Version, Sighting: &seen})
	}
	s.Observed = &seen
}

// judge sets the outcome of a read that gave text, by what is accepted and rejected now.
func judge(s *record.State) {
	if s.Observed == nil || s.Read.Failures > 0 {
		return
	}
	switch s.Read.Failure = nil; {
	case isRejected(s, s.Observed):
		s.Read.Outcome = record.Unreadable
		s.Read.Failure = &record.Failure{Reason: record.ReasonRejected, Detail: "The page shows a version that was rejected."}
	case isAccepted(s, s.Observed):
		s.Read.Outcome = record.Unchanged
	default:
		s.Read.Outcome = record.Changed
	}
}

func (t *Tracker) fail(s *record.State, o Observation) {
	read := record.Read{
		At: o.At, Key: o.Key, Outcome: o.Failure.Reason.Outcome(), Failure: o.Failure,
		Failures: s.Read.Failures + 1, FailingSince: s.Read.FailingSince,
	}
	if read.Failures == 1 {
		read.FailingSince = o.At
	}
	if o.Failure.RetryAfter > 0 {
		read.NotBefore = o.At.Add(o.Failure.RetryAfter)
	}
	s.Read = read
	t.emit(s, o.At, record.Event{Type: record.EventFailed, Failure: o.Failure, Count: read.Failures, Since: read.FailingSince})
}

// crawled keeps what a crawl left, and reports the pages that began to fail and the limits that it newly met.
func (t *Tracker) crawled(s *record.State, o Observation) {
	before := s.Site
	if s.Site = o.Site; o.Site == nil {
		return
	}
	if before == nil {
		before = &record.Site{}
	}
	failing := map[string]bool{}
	for _, page := range before.Pages {
		failing[page.Path] = page.Failure != nil
	}
	if e, ok := FailedPages(o.Site, func(path string) bool { return !failing[path] }); ok {
		t.emit(s, o.At, e)
	}
	if len(o.Site.Notes) > 0 && !slices.Equal(o.Site.Notes, before.Notes) {
		t.emit(s, o.At, record.Event{Type: record.EventCrawlCut, Detail: strings.Join(o.Site.Notes, " ")})
	}
}

// FailedPages describes the wanted ones of a site's failing pages, if there are any.
func FailedPages(site *record.Site, wanted func(path string) bool) (record.Event, bool) {
	const named = 3
	e := record.Event{Type: record.EventPagesFailed}
	for _, page := range site.Pages {
		if page.Failure == nil || !wanted(page.Path) {
			continue
		}
		if e.Failure == nil {
			e.Failure = page.Failure
		}
		if e.Summary.PageCount++; e.Summary.PageCount <= named {
			e.Summary.Pages = append(e.Summary.Pages, page.Path)
		}
	}
	return e, e.Failure != nil
}

// stalest returns the time of the read, or for a site that of its page read longest ago.
func stalest(o Observation) time.Time {
	at := o.At
	if o.Site != nil {
		for _, page := range o.Site.Pages {
			if !page.Read.IsZero() && page.Read.Before(at) {
				at = page.Read
			}
		}
	}
	return at
}
