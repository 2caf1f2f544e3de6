package lookup

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/review/history"
	"fineprint.example/fineprint/internal/run/session"
)

// Status returns the sources that the globs select, as of a time, or of now for the zero time. The past is as the
// ledger had it then; the future is what comes of its tip if nothing else happens.
func (a *Lookup) Status(ctx context.Context, at time.Time, globs ...string) (record.Status, error) {
	now := a.Env.Now()
	if at.IsZero() {
		at = now
	}
	chosen, err := a.Matching(globs)
	if err != nil {
		return record.Status{}, err
	}
	if !at.Before(now) {
		status := claim.Status(chosen, at)
		if len(globs) > 0 && len(status.Sources) == 0 {
			return status, fmt.Errorf("%s was removed; status --at and log show its past", chosen[0].ID)
		}
		return status, nil
	}
	p, err := a.past(ctx)
	if err != nil {
		return record.Status{}, err
	}
	entry := len(p.ledger.Until(at)) - 1
	if entry < 0 {
		return claim.Status(nil, at), nil
	}
	ids := map[string]bool{}
	for _, s := range chosen {
		ids[p.sources.Of(s.ID).IDIn(entry)] = true
	}
	states, err := p.ledger[entry].States()
	return claim.Status(slices.DeleteFunc(states, func(s *record.State) bool { return len(globs) > 0 && !ids[s.ID] }), at), err
}

// Log returns what happened to the sources that the globs select within a period, oldest first.
func (a *Lookup) Log(ctx context.Context, period history.Period, globs ...string) ([]history.LogEntry, error) {
	chosen, err := a.Matching(globs)
	if err != nil {
		return nil, err
	}
	p, err := a.past(ctx)
	if err != nil {
		return nil, err
	}
	if len(globs) == 0 {
		chosen = append(chosen, &record.State{}) // for what concerns no source
	}
	return p.sources.Log(chosen, period), nil
}

// Query names one text of a source: by its version, or else the one that was accepted or observed at a time.
type Query struct {
	session.Pick
	At       time.Time // zero for now
	Observed bool
}

// Show returns a text, with how it was seen.
func (a *Lookup) Show(ctx context.Context, q Query) (*record.Sighting, record.Text, error) {
	version, err := a.Find(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	text, err := version.Load(a.loader(ctx))
	return &version.Sighting, text, err
}

// Find returns the version that a query names. Where nothing is ever accepted, that is the text that was observed or,
// for a manual source, pasted.
func (a *Lookup) Find(ctx context.Context, q Query) (*history.Version, error) {
	s, err := a.named(q.ID)
	if err != nil {
		return nil, err
	}
	var observed *history.Version
	if s.Observed != nil {
		observed = &history.Version{Sighting: *s.Observed}
	}
	accepted, byThen := s.Accepted, ""
	if q.Version != "" || !q.At.IsZero() || s.Policy.Manual { // the tip alone answers for the present
		p, err := a.past(ctx)
		if err != nil {
			return nil, err
		}
		past := p.sources.Of(s.ID)
		if q.Version != "" {
			if found := past.Find(q.Version); found != nil {
				return found, nil
			}
			return nil, fmt.Errorf("%s never had a version %s; fineprint log lists them", s.ID, q.Version)
		}
		versions := past.Versions(s.Policy.Manual)
		if !q.At.IsZero() {
			versions, accepted, byThen = versions.Until(q.At), past.Accepted(q.At), " by then"
		}
		observed = versions.Last()
	}

	reviewed := !s.Policy.Manual && !s.Policy.TellOnly
	switch {
	case observed != nil && (q.Observed || !reviewed):
		return observed, nil
	case s.Policy.Manual:
		return nil, fmt.Errorf("no text of %s had been pasted%s; fineprint attest --text keeps one", s.ID, byThen)
	case q.Observed || !reviewed:
		return nil, fmt.Errorf("no text of %s had been observed%s", s.ID, byThen)
	case accepted == nil:
		return nil, fmt.Errorf("no version of %s had been accepted%s; --observed shows what the page said", s.ID, byThen)
	}
	return &history.Version{Sighting: accepted.Sighting}, nil
}
