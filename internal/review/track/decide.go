package track

import (
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
)

// Accept records that the default branch holds another snapshot: by a merge, a revert or an edit by hand. The open
// candidate ends. Call Recut once all such moves are in.
func (t *Tracker) Accept(s *record.State, a record.Acceptance) {
	t.expire(s, a.At)
	s.Overwritten, s.Accepted = lastReviewed(s), &a
	if a.Edited {
		t.emit(s, a.At, record.Event{Type: record.EventEdited, Version: a.Version, By: a.By, Acceptance: &a})
		return
	}
	t.emit(s, a.At, record.Event{Type: record.EventAccepted, Version: a.Version, N: a.N, Pull: a.Pull, By: a.By, Acceptance: &a})
	forgetRejections(s)
	s.Overwritten, s.Withdrawn, s.Unreviewed = nil, nil, time.Time{}
	switch c := s.Candidate; {
	case c == nil:
	case c.Same(&a.Sighting):
		end(s, record.EventAccepted)
	case c.Follows != nil && c.Follows.N == a.N:
		c.Since = c.Seen // the change before it is reviewed now
	}
}

// forgetRejections lets the rejected versions count as readings again. A pull request that was told how to undo its
// rejection is left to be told that this is over.
func forgetRejections(s *record.State) {
	for _, c := range s.Rejected {
		if c.Pull != 0 && (s.Accepted == nil || s.Accepted.N != c.N) {
			s.Closing = append(s.Closing, record.Closing{N: c.N, Why: record.EventRejected, Pull: c.Pull})
		}
	}
	s.Rejected = nil
}

// Unaccept records that a source's snapshot was deleted from the default branch. Call Recut afterwards.
func (t *Tracker) Unaccept(s *record.State, by string, at time.Time) {
	t.emit(s, at, record.Event{Type: record.EventUnaccepted, Version: s.Accepted.Version, By: by})
	s.Overwritten, s.Accepted = lastReviewed(s), nil
	if s.Removed && s.Unreviewed.IsZero() { // nothing of the source is left, so its id is free for another
		s.Overwritten = nil
	}
}

// Recut follows a move of what is accepted: a candidate cut against the old snapshot gives way, and where the page
// differs from the new one, a candidate is cut from the observed text.
func (t *Tracker) Recut(s *record.State, now time.Time) {
	switch seen := s.Observed; {
	case s.Policy.TellOnly:
		return
	case seen != nil && !s.Removed && seen.URL == s.URL && !isAccepted(s, seen) && !isRejected(s, seen):
		t.propose(s, proposal{at: now, since: now})
	case s.Candidate != nil:
		t.emit(s, now, about(s.Candidate, record.EventSuperseded))
		end(s, record.EventSuperseded)
	}
	judge(s)
}

// Reject records that a person closed the open candidate. Its branch stays. Closing one that was edited by hand
// turns down the edit and not the page, so a clean candidate follows it.
func (t *Tracker) Reject(s *record.State, by string, at time.Time) {
	c := s.Candidate
	if c.Edited {
		t.Recut(s, at)
		return
	}
	t.expire(s, at)
	e := about(c, record.EventRejected)
	e.By = by
	t.emit(s, at, e)
	s.Rejected, s.Candidate = append(s.Rejected, *c), nil
	judge(s)
}

// Reopen undoes the rejection of candidate n. It is the open candidate again, on its old clock, unless the page
// has moved on.
func (t *Tracker) Reopen(s *record.State, n int, by string, at time.Time) {
	i := slices.IndexFunc(s.Rejected, func(c record.Candidate) bool { return c.N == n })
	if i < 0 {
		return
	}
	c := s.Rejected[i]
	s.Rejected = slices.Delete(s.Rejected, i, i+1)
	e := about(&c, record.EventReopened)
	e.By = by
	t.emit(s, at, e)

	if s.Removed || !c.Same(s.Observed) {
		s.Closing = append(s.Closing, closing(&c, record.EventSuperseded))
		return
	}
	if s.Candidate != nil {
		if s.Candidate.Kind == c.Kind {
			c.Since = earlier(c.Since, s.Candidate.Since)
		}
		t.emit(s, at, about(s.Candidate, record.EventSuperseded))
		end(s, record.EventSuperseded)
	}
	c.Answered, c.Written, c.Batch = false, "", 0
	s.Candidate = &c
	judge(s)
}

// Inspect records what the open candidate's branch holds: its own version, or an edit by hand.
func (t *Tracker) Inspect(s *record.State, commit record.Object, edited bool, by string, at time.Time) {
	c := s.Candidate
	if edited && !c.Edited {
		e := about(c, record.EventEdited)
		e.By = by
		t.emit(s, at, e)
	}
	c.Commit, c.Edited = commit, edited
}
