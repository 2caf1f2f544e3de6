package words

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"fineprint.example/fineprint/internal/record"
)

// urgency orders the sources on a board.
type urgency int

const (
	Unconfirmed urgency = iota
	InReview
	Failing
	Unaccepted
	Quiet
)

func urgencyOf(s *record.SourceStatus) urgency {
	lapsed := slices.ContainsFunc(s.Claims, func(c record.ClaimStatus) bool {
		return !c.Confirmed && c.Reason != record.LapseNotAccepted
	})
	switch {
	case lapsed:
		return Unconfirmed
	case s.Pending != nil && s.Pending.Kind == record.KindChange:
		return InReview
	case s.Outcome != nil && s.Outcome.Failed() || s.FailedPages > 0:
		return Failing
	case s.Pending != nil || ConfirmedClaims(s) < len(s.Claims):
		return Unaccepted
	}
	return Quiet
}

func ConfirmedClaims(s *record.SourceStatus) int {
	n := 0
	for _, claim := range s.Claims {
		if claim.Confirmed {
			n++
		}
	}
	return n
}

// ByUrgency groups the sources. Within a group they are in the order of their deadlines and ids, which stays the
// same from run to run.
func ByUrgency(s record.Status) (groups [Quiet + 1][]*record.SourceStatus) {
	for _, source := range ByID(s) {
		u := urgencyOf(source)
		groups[u] = append(groups[u], source)
	}
	deadline := func(s *record.SourceStatus) int64 {
		if s.Pending.Deadline == nil {
			return math.MaxInt64
		}
		return s.Pending.Deadline.Unix()
	}
	slices.SortStableFunc(groups[InReview], func(a, b *record.SourceStatus) int { return cmp.Compare(deadline(a), deadline(b)) })
	return groups
}

func ByID(s record.Status) []*record.SourceStatus {
	sources := make([]*record.SourceStatus, len(s.Sources))
	for i := range sources {
		sources[i] = &s.Sources[i]
	}
	slices.SortFunc(sources, func(a, b *record.SourceStatus) int { return strings.Compare(a.ID, b.ID) })
	return sources
}

// Overview sums a status up in one sentence.
func Overview(s record.Status, groups [Quiet + 1][]*record.SourceStatus) string {
	confirmed, all := 0, 0
	for i := range s.Sources {
		confirmed += ConfirmedClaims(&s.Sources[i])
		all += len(s.Sources[i].Claims)
	}
	attention := len(s.Sources) - len(groups[Quiet])
	return Count(len(s.Sources), "source") + " as of " + Moment(s.AsOf) + ": " +
		Pick(attention == 0, "none", Number(attention)) + Pick(attention > 1, " need", " needs") + " attention, " +
		Number(confirmed) + " of " + Count(all, "claim") + " confirmed."
}

// Situation says in plain text how a source's last read and its review stand.
func Situation(s *record.SourceStatus) string {
	var parts []string
	if s.Outcome != nil && s.Outcome.Failed() {
		parts = append(parts, string(*s.Outcome)+" ("+string(s.Reason)+")")
	}
	if p := s.Pending; p != nil {
		text := string(p.Kind) + " to accept"
		if p.Deadline != nil {
			text = "changed, review by " + TableTime(p.Deadline)
		}
		parts = append(parts, text+Pick(p.Edited, ", edited by hand", ""))
	}
	switch {
	case len(parts) > 0:
	case s.Manual:
		parts = append(parts, "checked by hand")
	case s.Outcome == nil:
		parts = append(parts, "not read yet")
	default:
		parts = append(parts, string(*s.Outcome))
	}
	if s.FailedPages > 0 {
		parts = append(parts, Number(s.FailedPages)+" of "+Count(s.Pages, "page")+" failing")
	}
	return strings.Join(parts, "; ")
}

// ClaimsCount returns "2 of 3".
func ClaimsCount(s *record.SourceStatus) string {
	return strconv.Itoa(ConfirmedClaims(s)) + " of " + strconv.Itoa(len(s.Claims))
}

// lapseNotes says in plain text, once for each reason, which claims lapsed.
func lapseNotes(s *record.SourceStatus) []string {
	var reasons []record.Lapse
	var ids [][]string
	for _, claim := range s.Claims {
		if claim.Confirmed || claim.Reason == record.LapseNotAccepted {
			continue
		}
		at := slices.Index(reasons, claim.Reason)
		if at < 0 {
			at, reasons, ids = len(reasons), append(reasons, claim.Reason), append(ids, nil)
		}
		ids[at] = append(ids[at], claim.ID)
	}
	notes := make([]string, len(reasons))
	for i, reason := range reasons {
		notes[i] = Event(record.Event{Type: record.EventLapsed, Claims: ids[i], Lapse: reason})
	}
	return notes
}

// Details returns the plain sentences that explain a source's trouble.
func Details(s *record.SourceStatus) []string {
	if s.Message == "" {
		return lapseNotes(s)
	}
	return append(lapseNotes(s), Clip(s.Message, maxMessage))
}
