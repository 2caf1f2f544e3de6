package history

import (
	"cmp"
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
)

// Period is a stretch of time with both its ends. A zero end is open.
type Period struct{ Since, Until time.Time }

// Holds reports whether a time lies in the period.
func (p Period) Holds(at time.Time) bool {
	return !at.Before(p.Since) && (p.Until.IsZero() || !at.After(p.Until))
}

// LogEntry is an event with what an audit trail adds to it.
type LogEntry struct {
	record.Event
	// Name and URL are the source's; URL is the address that the event's text came from, where it has one.
	Name, URL string
	// Moved is the change that the event speaks of: for a decision, that of its candidate.
	Moved record.Summary
}

// Log returns the events of some sources within a period, by time.
func (sources Sources) Log(states []*record.State, period Period) []LogEntry {
	var log []LogEntry
	for _, s := range states {
		proposals := map[int]*record.Event{}
		url := ""
		events := sources.Of(s.ID).Events
		for i, e := range events {
			if e.Type == record.EventProposed {
				proposals[e.N] = &events[i]
			}
			if e.Sighting != nil {
				url = e.Sighting.URL
			}
			entry := LogEntry{Event: e, Name: s.Name, URL: cmp.Or(url, s.URL), Moved: e.Summary}
			if proposal := proposals[e.N]; proposal != nil && (e.Type == record.EventAccepted || e.Type == record.EventRejected) {
				entry.Moved = proposal.Summary
			}
			if e.Acceptance != nil {
				entry.URL = cmp.Or(e.Acceptance.URL, entry.URL)
			}
			if period.Holds(e.At) {
				log = append(log, entry)
			}
		}
	}
	slices.SortStableFunc(log, func(a, b LogEntry) int { return a.At.Compare(b.At) })
	return log
}
