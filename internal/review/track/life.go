package track

import (
	"path"
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

// Configure copies a source's settings into its state, and reports whether any moved.
func (t *Tracker) Configure(s *record.State, src *source.Source, at time.Time) bool {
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
	return true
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

// Renames pairs the states whose file is gone with the sources that are new and have their url, by the new id. Of
// several with one url, those pair that also share their rules or their file's name. What stays in doubt does not.
func Renames(gone []*record.State, added []*source.Source) map[string]*record.State {
	type likeness func(*record.State, *source.Source) bool
	sameName := func(s *record.State, src *source.Source) bool { return path.Base(s.ID) == path.Base(src.ID) }
	sameRules := func(s *record.State, src *source.Source) bool {
		return s.Observed != nil && s.Observed.Rules.Equal(src.Rules)
	}
	both := func(s *record.State, src *source.Source) bool { return sameName(s, src) && sameRules(s, src) }
	anyway := func(*record.State, *source.Source) bool { return true }

	states, sources := map[string][]*record.State{}, map[string][]*source.Source{}
	for _, s := range gone {
		states[s.URL] = append(states[s.URL], s)
	}
	for _, src := range added {
		sources[src.URL] = append(sources[src.URL], src)
	}
	renames := map[string]*record.State{}
	for url, olds := range states {
		news := sources[url]
		for _, alike := range []likeness{both, sameRules, sameName, anyway} {
			for _, s := range slices.Clone(olds) {
				src, one := only(news, func(src *source.Source) bool { return alike(s, src) })
				if !one {
					continue
				}
				if _, one = only(olds, func(other *record.State) bool { return alike(other, src) }); one {
					renames[src.ID] = s
					olds, news = without(olds, s), without(news, src)
				}
			}
		}
	}
	return renames
}

// only returns the item that matches, if exactly one does.
func only[T any](items []T, matches func(T) bool) (item T, ok bool) {
	i := slices.IndexFunc(items, matches)
	if i < 0 || slices.ContainsFunc(items[i+1:], matches) {
		return item, false
	}
	return items[i], true
}

func without[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(items, func(other T) bool { return other == item })
}

// Rename gives all that a source has to the state of its new id, which is empty or removed. What a removed source
// left there trades places with it, to age out under the old id. Call FollowRename once decisions are taken in.
func (t *Tracker) Rename(from, to *record.State, at time.Time) {
	source, displaced := *from, *to
	numbers := max(source.Candidates, displaced.Candidates) // so that neither id names a ref twice

	*to = source
	to.ID, to.Candidates = displaced.ID, numbers
	to.Former = append(source.Former, record.FormerID{ID: source.ID, Last: source.Candidates})
	switch to.SnapshotID {
	case "":
		to.SnapshotID = source.ID
	case to.ID: // renamed back before the snapshot moved
		to.SnapshotID = ""
	}

	*from = record.State{
		ID: source.ID, URL: source.URL, Name: source.Name, Removed: true, RenamedTo: to.ID,
		Candidates: numbers, Evidence: displaced.Evidence, Closing: displaced.Closing,
	}
	if len(displaced.Evidence)+len(displaced.Closing) > 0 {
		from.Former = append(displaced.Former, record.FormerID{ID: displaced.ID, Last: displaced.Candidates})
	}
	t.emit(to, at, record.Event{Type: record.EventRenamed, From: from.ID})
}

// FollowRename offers the open candidate anew, on its old clock, where its branch no longer fits the default branch:
// it was cut under a former id, or before the snapshot left that id's place. It reports whether the state moved.
func (t *Tracker) FollowRename(s *record.State, snapshotLeft bool, at time.Time) bool {
	if snapshotLeft {
		s.SnapshotID = ""
	}
	old := s.Pending
	if old == nil || s.IDOf(old.N) == s.ID && (!snapshotLeft || old.Commit == "" && old.Batch == 0) {
		return snapshotLeft
	}
	t.emit(s, at, about(old, record.EventSuperseded))
	end(s, record.EventRenamed)
	t.open(s, at, record.Evidence{}, &record.Candidate{
		Sighting: old.Sighting, Kind: old.Kind, Since: old.Since, Unstable: old.Unstable, AcceptedReads: old.AcceptedReads,
		Volatile: old.Volatile, Follows: &record.Predecessor{N: old.N, Pull: nearestPull(old), Text: old.Text},
	})
	return true
}

// FromFormat1 brings a state under today's rules. Format 1 took other text at a new url for a baseline.
func FromFormat1(s *record.State) {
	if c := s.Pending; c != nil && c.Kind == record.KindBaseline {
		c.Kind = kindOf(s, &c.Sighting, false)
	}
}
