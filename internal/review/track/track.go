// Package track holds the rules of review: given a source's state and a read or a person's decision, it moves the
// state and says what happened. It knows no Git, HTTP or clock, and serves local and forge review alike.
//
// The rule for a read is the table in observe.go; the rules for decisions are in decide.go.
package track

import (
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/source"
)

// Tracker moves states in place, and collects what happened to them.
type Tracker struct {
	// Measure sizes the change between two texts. The first may be "".
	Measure func(before, after record.Object) record.Summary

	Events []record.Event
	Reads  []record.ReadEntry
}

func (t *Tracker) emit(s *record.State, at time.Time, e record.Event) {
	e.At, e.Source = at, s.ID
	t.Events = append(t.Events, e)
}

// expire comes before each decision that may renew a claim.
func (t *Tracker) expire(s *record.State, at time.Time) {
	t.Events = append(t.Events, claim.Expired(s, at)...)
}

// Configure copies a source's settings into its state, and reports whether any moved.
func Configure(s *record.State, src *source.Source) bool {
	sameClaim := func(have record.ClaimState, want record.Claim) bool { return have.Claim == want }
	if !s.Removed && s.URL == src.URL && s.Name == src.Name && s.Policy == src.Policy &&
		slices.EqualFunc(s.Claims, src.Claims, sameClaim) {
		return false
	}
	claims := make([]record.ClaimState, len(src.Claims))
	for i, want := range src.Claims {
		if old := slices.IndexFunc(s.Claims, func(c record.ClaimState) bool { return c.ID == want.ID }); old >= 0 {
			claims[i] = s.Claims[old]
		}
		if claims[i].Claim != want {
			claims[i].Claim, claims[i].Accepted, claims[i].Pending = want, nil, nil
		}
	}
	s.Removed, s.URL, s.Name, s.Policy, s.Claims = false, src.URL, src.Name, src.Policy, claims
	return true
}

// Remove records that a source's file is gone.
func (t *Tracker) Remove(s *record.State, at time.Time) {
	s.Removed, s.Read.Key = true, ""
	t.emit(s, at, record.Event{Type: record.EventRemoved})
	if s.Pending != nil {
		end(s, record.EventRemoved)
	}
}

// Attest records an editorial check.
func (t *Tracker) Attest(s *record.State, check record.Check) {
	t.expire(s, check.At)
	check.URL = s.URL
	s.Check = &check
	t.emit(s, check.At, record.Event{Type: record.EventChecked, By: check.By, Check: &check})
}

// Known returns the state's own sighting of a text, if it has one. Such a text needs no new evidence.
func Known(s *record.State, seen *record.Sighting) *record.Sighting {
	switch {
	case s.Pending != nil && s.Pending.Same(seen):
		return &s.Pending.Sighting
	case isAccepted(s, seen):
		return &s.Accepted.Sighting
	case isRejected(s, seen):
		return &s.Rejected[rejection(s, seen)].Sighting
	case s.Observed.Same(seen) && !s.Removed && hasEvidence(s, s.Observed):
		return s.Observed
	}
	return nil
}

func hasEvidence(s *record.State, seen *record.Sighting) bool {
	_, kept := s.KeptEvidence(seen.Evidence)
	return kept
}

// isAccepted is false for a snapshot edited by hand: only a candidate makes a text an accepted version.
func isAccepted(s *record.State, seen *record.Sighting) bool {
	return s.Accepted != nil && !s.Accepted.Edited && s.Accepted.Same(seen)
}

func isRejected(s *record.State, seen *record.Sighting) bool { return rejection(s, seen) >= 0 }

func rejection(s *record.State, seen *record.Sighting) int {
	return slices.IndexFunc(s.Rejected, func(c record.Candidate) bool { return c.Same(seen) })
}

// ShownRejection returns the rejected candidate whose text the page shows, if any.
func ShownRejection(s *record.State) *record.Candidate {
	if i := rejection(s, s.Observed); i >= 0 {
		return &s.Rejected[i]
	}
	return nil
}
