// Package lookup reads an archive back: its status, log and texts at any time, proofs, the report, and verify.
package lookup

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/view/site"
)

// Lookup answers questions about an open archive. It writes nothing to it.
type Lookup struct{ *session.Session }

// Status returns the sources and claims as of a time, or of now for the zero time. The past is as the ledger had it
// then; the future is what comes of its tip if nothing else happens.
func (a *Lookup) Status(ctx context.Context, at time.Time) (record.Status, error) {
	now := a.Env.Now()
	if at.IsZero() {
		at = now
	}
	if !at.Before(now) {
		return claim.Status(a.Ledger.States, at), nil
	}
	history, err := a.History(ctx)
	var states []*record.State
	if history = history.Until(at); err == nil && len(history) > 0 {
		states, err = history[len(history)-1].States()
	}
	return claim.Status(states, at), err
}

// Log returns what happened to a source, or to all for the empty id, oldest first.
func (a *Lookup) Log(ctx context.Context, id string) ([]record.Event, error) {
	if id != "" {
		s, err := a.State(id)
		if err != nil {
			return nil, err
		}
		id = s.ID
	}
	events, err := a.Events(ctx, id)
	slices.SortStableFunc(events, func(x, y record.Event) int { return x.At.Compare(y.At) })
	return events, err
}

// Query names one text of a source: by its version, or else the one that was accepted or observed at a time.
type Query struct {
	session.Pick
	At       time.Time // zero for now
	Observed bool
}

// Show returns a text, with how it was seen.
func (a *Lookup) Show(ctx context.Context, q Query) (*record.Sighting, record.Text, error) {
	s, err := a.State(q.ID)
	if err != nil {
		return nil, nil, err
	}
	observed, accepted := s.Observed, s.Accepted
	if q.Version != "" || !q.At.IsZero() {
		events, err := a.Events(ctx, s.ID)
		if err != nil {
			return nil, nil, err
		}
		observed, accepted = standing(events, q.At)
		if q.Version != "" {
			q.Observed, observed = true, findVersion(events, q.Pick)
		}
	}

	seen := observed
	switch {
	case q.Version != "" && seen == nil:
		return nil, nil, fmt.Errorf("%s never had a version %s; fineprint log lists them", s.ID, q.Version)
	case q.Observed && seen == nil:
		return nil, nil, fmt.Errorf("no text of %s had been observed by then", s.ID)
	case !q.Observed && accepted == nil:
		return nil, nil, fmt.Errorf("no version of %s had been accepted by then; --observed shows what the page said", s.ID)
	case !q.Observed:
		seen = &accepted.Sighting
	}
	text, err := a.Text(ctx, seen.Text)
	return seen, text, err
}

// standing returns what one source's events say was observed and accepted at a time.
func standing(events []record.Event, at time.Time) (observed *record.Sighting, accepted *record.Acceptance) {
	for _, e := range events {
		switch {
		case e.At.After(at):
		case e.Type == record.EventObserved:
			observed = e.Sighting
		case e.Acceptance != nil || e.Type == record.EventUnaccepted:
			accepted = e.Acceptance
		}
	}
	return observed, accepted
}

func findVersion(events []record.Event, pick session.Pick) *record.Sighting {
	for _, e := range events {
		switch {
		case !pick.Is(e.Version):
		case e.Sighting != nil:
			return e.Sighting
		case e.Acceptance != nil:
			return &e.Acceptance.Sighting
		}
	}
	return nil
}

// readsOf gives each of one source's reads the version that it showed. Both lists are in the ledger's order.
func readsOf(entries []record.ReadEntry, events []record.Event) []site.Read {
	observed := slices.DeleteFunc(slices.Clone(events), func(e record.Event) bool { return e.Type != record.EventObserved })
	var version record.Version
	reads := make([]site.Read, len(entries))
	for i, entry := range entries {
		reads[i] = site.Read{At: entry.At, Outcome: entry.Outcome, Reason: entry.Reason}
		if entry.Outcome.Failed() && entry.Reason != record.ReasonRejected {
			continue
		}
		if len(observed) > 0 && !observed[0].At.After(entry.At) {
			version, observed = observed[0].Version, observed[1:]
		}
		reads[i].Version = version
	}
	return reads
}
