package claim

import (
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
)

// warnAhead is how long before an end it is announced. With one run a day, and that run up to two hours late, the
// warning still comes a full day ahead.
const warnAhead = 50 * time.Hour

// Lapses reports the claims that stopped being confirmed, or are again, since it was last called.
func Lapses(s *record.State, now time.Time) []record.Event {
	if len(s.Claims) == 0 {
		return nil
	}
	var events []record.Event
	for i, status := range Of(s, now) {
		c := &s.Claims[i]
		switch {
		case c.Confirmed && !status.Confirmed:
			c.Lapsed = true
			events = group(events, record.Event{At: now, Source: s.ID, Type: record.EventLapsed, Lapse: status.Reason}, c.ID)
		case c.Lapsed && status.Confirmed:
			c.Lapsed = false
			events = group(events, record.Event{At: now, Source: s.ID, Type: record.EventConfirmed}, c.ID)
		}
		c.Confirmed = status.Confirmed
	}
	return events
}

// Expired reports the claims whose time ran out since Lapses was last called. Call it before a decision, which may
// renew them, so that the gap is told.
func Expired(s *record.State, at time.Time) []record.Event {
	if until, _ := support(s); until.IsZero() || at.Before(until) {
		return nil
	}
	return Lapses(s, at)
}

// Lapsed describes the claims that were confirmed once and are not now.
func Lapsed(s *record.State, now time.Time) []record.Event {
	var events []record.Event
	if slices.ContainsFunc(s.Claims, func(c record.ClaimState) bool { return c.Lapsed }) {
		for i, status := range Of(s, now) {
			if s.Claims[i].Lapsed && !status.Confirmed {
				events = group(events, record.Event{At: now, Source: s.ID, Type: record.EventLapsed, Lapse: status.Reason}, status.ID)
			}
		}
	}
	return events
}

// group names a claim in the event like e, which it adds if there is none.
func group(events []record.Event, e record.Event, claim string) []record.Event {
	i := slices.IndexFunc(events, func(have record.Event) bool { return have.Type == e.Type && have.Lapse == e.Lapse })
	if i < 0 {
		i, events = len(events), append(events, e)
	}
	events[i].Claims = append(events[i].Claims, claim)
	return events
}

// Ends describes what lies ahead of a source: its review deadline, and the end of its freshness. The latter is left
// out while renewing, that is while it is read well and on time, and where no claim is confirmed.
func Ends(s *record.State, now time.Time, renewing bool) []record.Event {
	deadline, waiting := s.Deadline()
	if !waiting && renewing {
		return nil
	}
	end := record.Event{At: now, Source: s.ID, Type: record.EventExpiring}
	for _, status := range Of(s, now) {
		if status.Confirmed {
			end.Claims = append(end.Claims, status.ID)
		}
	}
	var events []record.Event
	if waiting && deadline.After(now) {
		e := end
		e.Lapse, e.Until, e.N, e.Pull = record.LapseOverdue, deadline, s.Pending.N, s.Pending.Pull
		events = append(events, e)
	}
	if !renewing && len(end.Claims) > 0 {
		end.Lapse, end.Until = record.LapseStale, freshUntil(s)
		if !hasAccepted(s) {
			end.Until = checkUntil(s)
		}
		events = append(events, end)
	}
	return events
}

// Warnings returns those of the Ends that are near, each once.
func Warnings(s *record.State, now time.Time, renewing bool) []record.Event {
	return slices.DeleteFunc(Ends(s, now, renewing), func(e record.Event) bool {
		warned := &s.Warned.Expiry
		if e.Lapse == record.LapseOverdue {
			warned = &s.Warned.Deadline
		}
		if e.Until.Sub(now) > warnAhead || warned.Equal(e.Until) {
			return true
		}
		*warned = e.Until
		return false
	})
}
