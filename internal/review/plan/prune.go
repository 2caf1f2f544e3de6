package plan

import (
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/track"
	"fineprint.example/fineprint/internal/source"
)

// longestGap is how long after the last digest a run's clock is believed at once.
const longestGap = 30 * 24 * time.Hour

// Prune drops from the states the evidence that is older than the retention, and then the oldest of the rest until
// it fits the size cap. Protected evidence is neither dropped nor counted.
//
// A clock that leapt ahead must destroy nothing, so after a long gap age is judged as of the last digest, until a
// second run agrees on the date.
func Prune(states []*record.State, settings source.Settings, lastDigest, now time.Time) []record.Event {
	asOf := now
	if !lastDigest.IsZero() && now.Sub(lastDigest) > longestGap {
		asOf = lastDigest
	}
	type entry struct {
		state *record.State
		record.Evidence
	}
	var entries []entry
	var size int64
	for _, s := range states {
		for _, e := range s.Evidence {
			if !protected(s, e.Commit) {
				entries, size = append(entries, entry{s, e}), size+e.Size
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.At.Compare(b.At) })

	var events []record.Event
	for _, e := range entries {
		event := record.Event{At: now, Source: e.state.ID, Type: record.EventPruned, N: e.N, Size: e.Size}
		switch {
		case settings.Retention > 0 && asOf.Sub(e.At) > settings.Retention:
			event.Detail = record.PrunedByAge
		case size > settings.MaxSize:
			event.Detail = record.PrunedBySize
		default:
			return events
		}
		events, size = append(events, event), size-e.Size
		track.DropEvidence(e.state, e.N)
	}
	return events
}

// protected reports whether evidence is that of a version that still counts: the accepted, the observed, the open
// one, or a rejected one that may be reopened.
func protected(s *record.State, commit record.Object) bool {
	return !s.Removed && (s.Accepted != nil && s.Accepted.Evidence == commit ||
		s.Observed != nil && s.Observed.Evidence == commit ||
		s.Candidate != nil && s.Candidate.Evidence == commit ||
		slices.ContainsFunc(s.Rejected, func(c record.Candidate) bool { return c.Evidence == commit }))
}
