// Package claim says which of our statements are confirmed, until when, and what people should be told of that.
// It works from a source's state alone, so it answers alike for the past, the present and the future.
package claim

import (
	"time"

	"fineprint.example/fineprint/internal/record"
)

// Of returns each claim of a source as of a time.
func Of(s *record.State, at time.Time) []record.ClaimStatus {
	until, ending := support(s)
	claims := s.Claims
	if len(claims) == 0 { // a source whose file was never valid
		claims = []record.ClaimState{{Claim: record.Claim{ID: record.DefaultClaim}}}
	}
	statuses := make([]record.ClaimStatus, len(claims))
	for i, c := range claims {
		status := record.ClaimStatus{ID: c.ID, Says: c.Says}
		if s.Check != nil {
			status.CheckedAt = new(s.Check.At)
		}
		switch {
		case s.Check != nil && !s.Check.OK:
			status.Reason = record.LapseCheckFailed
		case !at.Before(until):
			status.Reason = ending
		case c.Pattern != "" && (c.Accepted == nil || !c.Accepted.Agrees):
			status.Reason = record.LapseMismatch
		default:
			status.Confirmed, status.ConfirmedUntil = true, new(until)
		}
		statuses[i] = status
	}
	return statuses
}

// support returns until when the source bears its claims if nothing else happens, and what ends that. The time is
// zero where it bears none.
func support(s *record.State) (time.Time, record.Lapse) {
	until := freshUntil(s)
	switch {
	case s.Accepted != nil && s.Accepted.Edited:
		return time.Time{}, record.LapseEdited
	case hasAccepted(s):
	case standsIn(s):
		until = checkUntil(s)
	default:
		return time.Time{}, record.LapseNotAccepted
	}
	if deadline, ok := s.Deadline(); ok && !deadline.After(until) {
		return deadline, record.LapseOverdue
	}
	return until, record.LapseStale
}

func hasAccepted(s *record.State) bool { return s.Accepted != nil && s.Accepted.URL == s.URL }

// standsIn reports whether a passed check takes the place of an accepted version: only where none can be read.
func standsIn(s *record.State) bool {
	return !checkUntil(s).IsZero() && (s.Policy.Manual || s.Read.Outcome.Failed())
}

func freshUntil(s *record.State) time.Time {
	until := checkUntil(s)
	if s.Observed != nil && s.Observed.URL == s.URL {
		if read := s.LastGoodRead.Add(s.Policy.FreshFor.Duration()); read.After(until) {
			return read
		}
	}
	return until
}

func checkUntil(s *record.State) time.Time {
	if s.Check == nil || !s.Check.OK || s.Check.URL != s.URL {
		return time.Time{}
	}
	return s.Check.At.Add(s.Policy.CheckValidFor.Duration())
}
