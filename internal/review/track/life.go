package track

import (
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

// Configure copies a source's settings into its state.
func (t *Tracker) Configure(s *record.State, src *source.Source, at time.Time) {
	sameClaim := func(have record.ClaimState, want record.Claim) bool { return have.Claim == want }
	if !s.Removed && s.URL == src.URL && s.Name == src.Name && s.Policy == src.Policy &&
		slices.EqualFunc(s.Claims, src.Claims, sameClaim) {
		return
	}
	t.Dirty = true
	claims := make([]record.ClaimState, len(src.Claims))
	for i, want := range src.Claims {
		if old := slices.IndexFunc(s.Claims, func(c record.ClaimState) bool { return c.ID == want.ID }); old >= 0 {
			claims[i] = s.Claims[old]
		}
		if claims[i].Claim != want {
			claims[i].Claim, claims[i].Accepted, claims[i].Pending = want, nil, nil
		}
	}
	reviewed := !s.Removed && !s.Policy.TellOnly
	Restore(s)
	s.URL, s.Name, s.Policy, s.Claims = src.URL, src.Name, src.Policy, claims

	switch {
	case s.Policy.TellOnly && s.Pending != nil:
		t.emit(s, at, about(s.Pending, record.EventReviewOff))
		shelve(s, record.EventReviewOff)
		fallthrough
	case s.Policy.TellOnly:
		forgetRejections(s)
	case !reviewed:
		t.Recut(s, at)
	}
}

// Restore records that a source has a file, be it an invalid one.
func Restore(s *record.State) { s.Removed, s.RenamedTo = false, "" }

// Remove records that a source's file is gone.
func (t *Tracker) Remove(s *record.State, at time.Time) {
	s.Removed, s.Read.Key = true, ""
	t.emit(s, at, record.Event{Type: record.EventRemoved})
	if s.Pending != nil {
		shelve(s, record.EventRemoved)
	}
}

// shelve ends the open candidate without a review. Its clock is kept for the day that the source is reviewed again.
func shelve(s *record.State, why record.EventType) {
	if s.Pending.Kind == record.KindChange {
		s.Unreviewed = s.Pending.Since
	}
	end(s, why)
}

// FromFormat1 brings a state under today's rules. Format 1 took other text at a new url for a baseline.
func FromFormat1(s *record.State) {
	if c := s.Pending; c != nil && c.Kind == record.KindBaseline {
		c.Kind = kindOf(s, &c.Sighting, false)
	}
}
