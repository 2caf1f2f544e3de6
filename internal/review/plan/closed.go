package plan

import (
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/track"
)

// FollowClosed keeps the list of the closed pull requests whose note may have to change: a superseded one until it
// links to its successor, and a rejected one for as long as the rejection stands.
func FollowClosed(a *record.Archive, states []*record.State, now time.Time) {
	follow := func(closed record.ClosedPull) {
		if i := slices.IndexFunc(a.Closed, func(c record.ClosedPull) bool { return c.Pull == closed.Pull }); i >= 0 {
			a.Closed[i].Source, a.Closed[i].Why = closed.Source, closed.Why
		} else {
			a.Closed = append(a.Closed, closed)
		}
	}
	for _, s := range states {
		for _, c := range s.Rejected {
			if c.Pull != 0 {
				follow(record.ClosedPull{Source: s.ID, N: c.N, Pull: c.Pull, Why: record.EventRejected})
			}
		}
		for _, c := range s.Closing {
			if c.Pull != 0 && hasSuccessor(c.Why) {
				follow(record.ClosedPull{Source: s.ID, N: c.N, Pull: c.Pull, Why: c.Why})
			}
			if c.Why == record.EventRejected { // a person has closed it already
				track.PullClosed(s, c.N)
			}
		}
	}
	for i, closed := range a.Closed {
		if s := find(states, closed.Source); s != nil && s.RenamedTo != "" {
			a.Closed[i].Source = s.RenamedTo
		}
	}
	a.Closed = slices.DeleteFunc(a.Closed, func(closed record.ClosedPull) bool {
		s := find(states, closed.Source)
		if s == nil || s.Candidate != nil && s.Candidate.N == closed.N { // it was reopened
			return true
		}
		note := noteFor(s, closed, now)
		return note == closed.Said && (!note.Waits || note.Next != 0) &&
			!slices.ContainsFunc(s.Rejected, func(c record.Candidate) bool { return c.N == closed.N })
	})
}

// hasSuccessor reports whether another pull request may take over from one that ended for this reason.
func hasSuccessor(why record.EventType) bool {
	return why == record.EventSuperseded || why == record.EventRenamed || why == record.EventRejected
}

// noteFor returns what a closed pull request should say now.
func noteFor(s *record.State, closed record.ClosedPull, now time.Time) record.PullNote {
	note := record.PullNote{Why: closed.Why}
	shown := track.ShownRejection(s)
	switch {
	case !hasSuccessor(closed.Why):
	case shown != nil && shown.N == closed.N && !s.Removed:
		note.Shown = true
	case closed.Said.Next != 0: // that one links to its own successor
		note.Waits, note.Next = true, closed.Said.Next
	case s.Candidate != nil:
		note.Waits, note.Next, note.HeldUntil = true, s.Candidate.AnyPull(), s.HeldUntil(now)
	}
	return note
}

// NoteWritten records what a closed pull request says.
func NoteWritten(a *record.Archive, pull int, note record.PullNote) {
	for i := range a.Closed {
		if a.Closed[i].Pull == pull {
			a.Closed[i].Said = note
		}
	}
}
