package report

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
	unconfirmed urgency = iota
	inReview
	failing
	unaccepted
	quiet
)

func urgencyOf(s *record.SourceStatus) urgency {
	lapsed := slices.ContainsFunc(s.Claims, func(c record.ClaimStatus) bool {
		return !c.Confirmed && c.Reason != record.LapseNotAccepted
	})
	switch {
	case lapsed:
		return unconfirmed
	case s.Pending != nil && s.Pending.Kind == record.KindChange:
		return inReview
	case s.Outcome != nil && s.Outcome.Failed() || s.FailedPages > 0:
		return failing
	case s.Pending != nil || confirmedClaims(s) < len(s.Claims):
		return unaccepted
	}
	return quiet
}

func confirmedClaims(s *record.SourceStatus) int {
	n := 0
	for _, claim := range s.Claims {
		if claim.Confirmed {
			n++
		}
	}
	return n
}

// byUrgency groups the sources. Within a group they are in the order of their deadlines and ids, which stays the
// same from run to run.
func byUrgency(s record.Status) (groups [quiet + 1][]*record.SourceStatus) {
	for _, source := range byID(s) {
		u := urgencyOf(source)
		groups[u] = append(groups[u], source)
	}
	deadline := func(s *record.SourceStatus) int64 {
		if s.Pending.Deadline == nil {
			return math.MaxInt64
		}
		return s.Pending.Deadline.Unix()
	}
	slices.SortStableFunc(groups[inReview], func(a, b *record.SourceStatus) int { return cmp.Compare(deadline(a), deadline(b)) })
	return groups
}

func byID(s record.Status) []*record.SourceStatus {
	sources := make([]*record.SourceStatus, len(s.Sources))
	for i := range sources {
		sources[i] = &s.Sources[i]
	}
	slices.SortFunc(sources, func(a, b *record.SourceStatus) int { return strings.Compare(a.ID, b.ID) })
	return sources
}

// overview sums a status up in one sentence.
func overview(s record.Status, groups [quiet + 1][]*record.SourceStatus) string {
	confirmed, all := 0, 0
	for i := range s.Sources {
		confirmed += confirmedClaims(&s.Sources[i])
		all += len(s.Sources[i].Claims)
	}
	attention := len(s.Sources) - len(groups[quiet])
	return Count(len(s.Sources), "source") + " as of " + moment(s.AsOf) + ": " +
		pick(attention == 0, "none", number(attention)) + pick(attention > 1, " need", " needs") + " attention, " +
		number(confirmed) + " of " + Count(all, "claim") + " confirmed."
}

// situation says in plain text how a source's last read and its review stand.
func situation(s *record.SourceStatus) string {
	var parts []string
	if s.Outcome != nil && s.Outcome.Failed() {
		parts = append(parts, string(*s.Outcome)+" ("+string(s.Reason)+")")
	}
	if p := s.Pending; p != nil {
		text := string(p.Kind) + " to accept"
		if p.Deadline != nil {
			text = "changed, review by " + stamp(p.Deadline)
		}
		parts = append(parts, text+pick(p.Edited, ", edited by hand", ""))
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
		parts = append(parts, number(s.FailedPages)+" of "+Count(s.Pages, "page")+" failing")
	}
	return strings.Join(parts, "; ")
}

// claimsCount returns "2 of 3".
func claimsCount(s *record.SourceStatus) string {
	return strconv.Itoa(confirmedClaims(s)) + " of " + strconv.Itoa(len(s.Claims))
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
		notes[i] = EventText(record.Event{Type: record.EventLapsed, Claims: ids[i], Lapse: reason})
	}
	return notes
}

// Board returns every source at a glance, those that need attention first. Past limit characters it is cut, with
// a link to the whole board on the ledger; 0 is no limit.
func Board(s record.Status, links record.Links, limit int) string {
	const header = "| Source | State | Claims confirmed | Last good read (UTC) |\n|:--|:--|:--|:--|\n"
	f := forge(links)
	whole := " more on " + link("the whole board", f.onBranch(record.LedgerBranch, "README.md")) + ".\n"
	d := &document{room: cmp.Or(limit, math.MaxInt) - length("\nAnd 1,000,000,000"+whole)}
	d.text.Grow(max(min(d.room, 160*len(s.Sources)), 0))
	groups := byUrgency(s)
	d.paragraph("**" + overview(s, groups) + "**")
	d.add("“Unchanged” means the same text as last accepted, not checked by a person. If the time above is old, runs have stopped.\n")
	left := len(s.Sources)
	for part, group := range [][]*record.SourceStatus{slices.Concat(groups[:quiet]...), groups[quiet]} {
		for i, source := range group {
			row := boardRow(source, f)
			if i == 0 {
				row = "\n### " + pick(part == 0, "Needs attention", "Nothing to do") + " (" + number(len(group)) + ")\n\n" + header + row
			}
			if !d.add(row) {
				return d.text.String() + "\nAnd " + number(left) + whole
			}
			left--
		}
	}
	return d.text.String()
}

func boardRow(s *record.SourceStatus, f forge) string {
	state := escape(situation(s))
	if s.Pending != nil && s.Pending.Pull != nil {
		state += " " + f.pullLink(*s.Pending.Pull)
	}
	lines := []string{state}
	for _, note := range details(s) {
		lines = append(lines, escape(note))
	}
	state = strings.Join(lines, "<br>")
	return "| " + link(name(cmp.Or(s.Name, s.ID)), webAddress(s.URL)) + " | " + state + " | " + claimsCount(s) + " | " + stamp(s.LastGoodRead) + " |\n"
}

// details returns the plain sentences that explain a source's trouble.
func details(s *record.SourceStatus) []string {
	if s.Message == "" {
		return lapseNotes(s)
	}
	return append(lapseNotes(s), clip(s.Message, maxMessage))
}
