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
	for i := range s.Claims {
		if until, _ := support(s, &s.Claims[i]); !until.IsZero() && !at.Before(until) {
			return Lapses(s, at)
		}
	}
	return nil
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
	i := slices.IndexFunc(events, func(have record.Event) bool {
		return have.Type == e.Type && have.Lapse == e.Lapse && have.Until.Equal(e.Until)
	})
	if i < 0 {
		i, events = len(events), append(events, e)
	}
	events[i].Claims = append(events[i].Claims, claim)
	return events
}

// Ends describes what lies ahead of a source: its review deadline, and for each confirmed claim its last day, once
// that is near, and the end of its freshness. Freshness is left out where it outlasts the last day, and while renewing,
// that is while the source is read well and on time.
func Ends(s *record.State, now time.Time, renewing bool) []record.Event {
	end := record.Event{At: now, Source: s.ID, Type: record.EventExpiring}
	var events []record.Event
	var confirmed []string
	for i := range s.Claims {
		c := &s.Claims[i]
		if !statusOf(s, c, now).Confirmed {
			continue
		}
		confirmed = append(confirmed, c.ID)
		e := end
		if fresh := freshUntil(s, c); !renewing && (c.Ends.IsZero() || c.Ends.After(fresh)) {
			e.Lapse, e.Until = record.LapseStale, fresh
			events = group(events, e, c.ID)
		}
		if !c.Ends.IsZero() && c.Ends.Sub(now) <= warnAhead {
			e.Lapse, e.Until = record.LapseEnded, c.Ends
			events = group(events, e, c.ID)
		}
	}
	if deadline, waiting := s.Deadline(); waiting && deadline.After(now) {
		end.Lapse, end.Until, end.Claims, end.N, end.Pull = record.LapseOverdue, deadline, confirmed, s.Candidate.N, s.Candidate.Pull
		events = slices.Insert(events, 0, end)
	}
	return events
}

// Warnings returns those of the Ends that are near, each once.
func Warnings(s *record.State, now time.Time, renewing bool) []record.Event {
	return slices.DeleteFunc(Ends(s, now, renewing), func(e record.Event) bool {
		if e.Until.Sub(now) > warnAhead {
			return true
		}
		told := true
		tell := func(warned *time.Time) { told, *warned = told && warned.Equal(e.Until), e.Until }
		if e.Lapse == record.LapseOverdue {
			tell(&s.Warned.Deadline)
			return told
		}
		for _, id := range e.Claims {
			if c := Find(s, id); e.Lapse == record.LapseEnded {
				tell(&c.WarnedEnds)
			} else {
				tell(&c.Warned)
			}
		}
		return told
	})
}
