// Package claim says which of our statements are confirmed, until when, and what people should be told of that.
// It works from a source's state alone, so it answers alike for the past, the present and the future.
package claim

import (
	"cmp"
	"time"

	"fineprint.example/fineprint/internal/record"
)

// Of returns each claim of a source as of a time.
func Of(s *record.State, at time.Time) []record.ClaimStatus {
	claims := s.Claims
	switch {
	case s.Policy.TellOnly:
		claims = nil
	case len(claims) == 0: // a source whose file was never valid
		claims = []record.ClaimState{{Claim: record.Claim{ID: record.DefaultClaim}}}
	}
	statuses := make([]record.ClaimStatus, len(claims))
	for i := range claims {
		statuses[i] = statusOf(s, &claims[i], at)
	}
	return statuses
}

func statusOf(s *record.State, c *record.ClaimState, at time.Time) record.ClaimStatus {
	status := record.ClaimStatus{ID: c.ID, Says: cmp.Or(c.Says, c.Quote)}
	check := latestCheck(s, c)
	if check != nil && !c.Unchecked {
		status.CheckedAt = new(check.At)
	}
	switch until, ending := support(s, c); {
	case !c.Ends.IsZero() && !at.Before(c.Ends):
		status.Reason = record.LapseEnded
	case check != nil && !check.OK:
		status.Reason = record.LapseCheckFailed
	case !at.Before(until):
		status.Reason = ending
	case c.Accepted != nil && c.Accepted.Other != "":
		status.Reason = record.LapseAmbiguous
	case Contradicts(c, c.Accepted):
		status.Reason = record.LapseMismatch
	default:
		status.Confirmed, status.ConfirmedUntil = true, new(until)
	}
	return status
}

// Contradicts reports whether a reading, which may be nil, speaks against a claim. What we say in words of our own
// need not stand in the text; it is contradicted only by losing words that stood there.
func Contradicts(c *record.ClaimState, reading *record.Reading) bool {
	if c.Pattern == "" && c.Quote == "" {
		return c.Stood && reading != nil && !reading.Agrees
	}
	return reading == nil || !reading.Agrees
}

// support returns until when the source bears a claim if nothing else happens, and what ends that. The time is zero
// where it does not bear it.
func support(s *record.State, c *record.ClaimState) (time.Time, record.Lapse) {
	switch {
	case s.Accepted != nil && s.Accepted.Edited:
		return time.Time{}, record.LapseEdited
	case !hasAccepted(s) && !standsIn(s, c):
		return time.Time{}, record.LapseNotAccepted
	}
	until, ending := freshUntil(s, c), record.LapseStale
	if deadline, ok := s.Deadline(); ok && !deadline.After(until) {
		until, ending = deadline, record.LapseOverdue
	}
	if !c.Ends.IsZero() && !c.Ends.After(until) {
		return c.Ends, record.LapseEnded
	}
	return until, ending
}

func hasAccepted(s *record.State) bool { return s.Accepted != nil && s.Accepted.URL == s.URL }

// standsIn reports whether a passed check takes the place of an accepted version: only where none can be read.
func standsIn(s *record.State, c *record.ClaimState) bool {
	return !checkUntil(s, c).IsZero() && (s.Policy.Manual || s.Read.Outcome.Failed())
}

func freshUntil(s *record.State, c *record.ClaimState) time.Time {
	until := checkUntil(s, c)
	if hasAccepted(s) && s.Observed != nil && s.Observed.URL == s.URL {
		if read := s.LastGoodRead.Add(s.Policy.FreshFor.Duration()); read.After(until) {
			return read
		}
	}
	return until
}

func latestCheck(s *record.State, c *record.ClaimState) *record.Check {
	return cmp.Or(c.Check, s.Check)
}

func checkUntil(s *record.State, c *record.ClaimState) time.Time {
	check := latestCheck(s, c)
	if check == nil || !check.OK || check.URL != s.URL || c.Unchecked {
		return time.Time{}
	}
	return check.At.Add(s.Policy.CheckValidFor.Duration())
}
