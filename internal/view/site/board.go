package site

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/words"
)

// filters are the board's groups, the most urgent first. A source is in each that it fits, and in the last if
// it fits no other.
var filters = []filter{
	{Key: "lapsed", badge: badge{bad, "With lapsed claims"}, fits: func(s *record.SourceStatus) bool {
		return slices.ContainsFunc(s.Claims, func(c record.ClaimStatus) bool { return !c.Confirmed && c.Reason != record.LapseNotAccepted })
	}},
	{Key: "review", badge: badge{warning, "To review"}, fits: func(s *record.SourceStatus) bool {
		return s.Pending != nil && s.Pending.Kind == record.KindChange
	}},
	{Key: "failing", badge: badge{bad, "Not readable"}, fits: func(s *record.SourceStatus) bool {
		return s.Outcome != nil && s.Outcome.Failed() || s.FailedPages > 0
	}},
	{Key: "baseline", badge: badge{notice, "Need a baseline"}, fits: func(s *record.SourceStatus) bool {
		if s.Pending != nil {
			return s.Pending.Kind != record.KindChange
		}
		return slices.ContainsFunc(s.Claims, func(c record.ClaimStatus) bool { return c.Reason == record.LapseNotAccepted })
	}},
	{Key: "quiet", badge: badge{good, "Nothing to do"}},
}

type filter struct {
	badge
	Key   string
	Count int
	fits  func(*record.SourceStatus) bool
}

type board struct {
	Frame             frame
	Rows              []boardRow
	Filters           []filter
	Confirmed, Claims int
}

// boardRow is a source at a glance.
type boardRow struct {
	*record.SourceStatus
	Title, Folder string
	Groups        []int // indexes of filters
	Badges        []badge
	Notes         []string // why a claim lapsed, and why the last read failed
	Confirmed     int
	Until         time.Time // when the first confirmed claim ends
	Due           *badge
	Review        string // the open candidate's page in Folder
	Pull          *link
	Strip         strip
}

// Keys returns the keys of the row's filters.
func (r boardRow) Keys() string {
	keys := make([]string, len(r.Groups))
	for i, group := range r.Groups {
		keys[i] = filters[group].Key
	}
	return strings.Join(keys, " ")
}

// Lapse says why a claim is not confirmed.
func (boardRow) Lapse(claim record.ClaimStatus) string {
	return words.Event(record.Event{Type: record.EventLapsed, Claims: []string{claim.ID}, Lapse: claim.Reason})
}

func (s site) boardRow(status *record.SourceStatus, changes []*change) boardRow {
	row := boardRow{
		SourceStatus: status, Title: nameOf(status), Folder: folderOf(status.ID),
		Badges: badgesOf(status), Strip: newStrip(s.Reads[status.ID], 30),
	}
	for i, f := range filters {
		if f.fits == nil && row.Groups == nil || f.fits != nil && f.fits(status) {
			row.Groups = append(row.Groups, i)
		}
	}
	for _, claim := range status.Claims {
		switch until := claim.ConfirmedUntil; {
		case claim.Confirmed:
			row.Confirmed++
			if until != nil && (row.Until.IsZero() || until.Before(row.Until)) {
				row.Until = *until
			}
		case claim.Reason != record.LapseNotAccepted && row.Notes == nil:
			row.Notes = append(row.Notes, row.Lapse(claim))
		}
	}
	if status.Message != "" {
		row.Notes = append(row.Notes, status.Message)
	}
	if pending := status.Pending; pending != nil {
		if pending.Pull != nil {
			row.Pull = pullLink(s.Links, *pending.Pull)
		}
		if pending.Deadline != nil {
			row.Due = due(pending.Deadline.Sub(s.Status.AsOf))
		}
		for _, c := range changes {
			if c.After.Version == pending.Version {
				row.Review = c.File
			}
		}
	}
	return row
}

func due(left time.Duration) *badge {
	if left.Abs() >= 48*time.Hour {
		left = left.Truncate(24 * time.Hour)
	}
	if left < 0 {
		return &badge{bad, period(left) + " overdue"}
	}
	return &badge{warning, period(left) + " left"}
}

var kindBadges = map[record.Kind]badge{
	record.KindChange:     {warning, "Changed"},
	record.KindBaseline:   {notice, "Baseline"},
	record.KindRebaseline: {notice, "Read in a new way"},
}

func outcomeBadge(outcome record.Outcome) badge {
	switch outcome {
	case record.Unchanged:
		return badge{good, "Unchanged"}
	case record.Changed:
		return kindBadges[record.KindChange]
	case record.Unreadable:
		return badge{bad, "Unreadable"}
	case record.Error:
		return badge{bad, "Error"}
	}
	return badge{neutral, "Deferred"}
}

func badgesOf(s *record.SourceStatus) (badges []badge) {
	if s.Pending != nil {
		badges = append(badges, kindBadges[s.Pending.Kind])
	}
	switch {
	case s.Manual:
		badges = append(badges, badge{neutral, "Checked by hand"})
	case s.Outcome == nil:
		badges = append(badges, badge{neutral, "Not read yet"})
	case s.Outcome.Failed() || s.Pending == nil:
		badges = append(badges, outcomeBadge(*s.Outcome))
	}
	if s.Pending != nil && s.Pending.Edited || s.Accepted != nil && s.Accepted.Edited {
		badges = append(badges, badge{bad, "Edited by hand"})
	}
	if s.FailedPages > 0 {
		badges = append(badges, badge{bad, words.Count(s.FailedPages, "page") + " failing"})
	}
	return badges
}

func newBoard(f frame, rows []boardRow) board {
	deadline := func(r boardRow) time.Time {
		if r.Due == nil {
			return time.Time{}
		}
		return *r.Pending.Deadline
	}
	slices.SortFunc(rows, func(a, b boardRow) int {
		return cmp.Or(a.Groups[0]-b.Groups[0], deadline(a).Compare(deadline(b)), strings.Compare(a.ID, b.ID))
	})
	b := board{Frame: f, Rows: rows, Filters: slices.Clone(filters)}
	for _, row := range rows {
		b.Confirmed, b.Claims = b.Confirmed+row.Confirmed, b.Claims+len(row.Claims)
		for _, group := range row.Groups {
			b.Filters[group].Count++
		}
	}
	return b
}
