package claim

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/text/unicode/norm"

	"fineprint.example/fineprint/internal/record"
)

// revision rises when a claim would read another thing from the same text, so that stored readings are made anew.
const revision = 1

// Texts holds stored texts by their object.
type Texts map[record.Object]record.Text

// Read holds a claim against a text: its pattern, else its quote, else what it says.
func Read(c record.Claim, text record.Text) (record.Reading, error) {
	if c.Pattern != "" {
		return readPattern(c, text)
	}
	return readWords(cmp.Or(c.Quote, c.Says), text), nil
}

// Unread returns the stored texts that Refresh needs. There are none unless a claim or a version moved.
func Unread(s *record.State) []record.Object {
	var unread []record.Object
	for i := range s.Claims {
		c := &s.Claims[i]
		if c.Says == "" && c.Quote == "" {
			continue
		}
		if hasAccepted(s) && !isCurrent(c.Accepted, s.Accepted.Version) {
			unread = append(unread, s.Accepted.Text)
		}
		if hasAccepted(s) && c.Earlier != "" {
			unread = append(unread, c.Earlier)
		}
		if s.Candidate != nil && !isCurrent(c.Candidate, s.Candidate.Version) {
			unread = append(unread, s.Candidate.Text)
		}
	}
	slices.Sort(unread)
	return slices.Compact(unread)
}

// Refresh brings what each claim reads up to the accepted version and the candidate, given the texts that Unread
// names. It returns the new mismatches.
func Refresh(s *record.State, now time.Time, texts Texts) ([]record.Event, error) {
	var events []record.Event
	for i := range s.Claims {
		c := &s.Claims[i]
		if c.Says == "" && c.Quote == "" {
			continue
		}
		mismatch := func(r *record.Reading) record.Event {
			return record.Event{
				At: now, Source: s.ID, Type: record.EventMismatch,
				Version: r.Version, Claims: []string{c.ID}, Says: c.Says, Reading: r,
			}
		}
		accepted, candidate := c.Accepted, c.Candidate
		if err := refresh(s, c, texts); err != nil {
			return nil, err
		}
		if r := c.Accepted; r != nil && Contradicts(c, r) && (!sameFinding(accepted, r) || accepted.Version != r.Version) {
			events = append(events, mismatch(r))
		}
		if r := c.Candidate; r != nil && Contradicts(c, r) && !sameFinding(candidate, r) {
			e := mismatch(r)
			e.N, e.Pull = s.Candidate.N, s.Candidate.Pull
			events = append(events, e)
		}
	}
	return events, nil
}

func sameFinding(a, b *record.Reading) bool {
	return a != nil && a.Found == b.Found && a.Value == b.Value && a.Other == b.Other
}

func refresh(s *record.State, c *record.ClaimState, texts Texts) (err error) {
	// For a source that is not fetched, a paste is the newer word.
	check := latestCheck(s, c)
	switch pasted := check != nil && check.Text != "" && check.URL == s.URL; {
	case pasted && (!hasAccepted(s) || s.Policy.Manual):
		text := record.PageText(norm.NFC.String(check.Text))
		c.Accepted, err = reading(c.Claim, c.Accepted, text.Version(), text)
		c.Stood = false // whoever pasted it judged what we say against it
	case hasAccepted(s):
		if c.Earlier != "" && c.Earlier != s.Accepted.Text && c.OnlySays() {
			c.Stood = c.Stood || readWords(c.Says, texts[c.Earlier]).Found
		}
		c.Accepted, err = reading(c.Claim, c.Accepted, s.Accepted.Version, texts[s.Accepted.Text])
		c.Stood = c.Stood || err == nil && c.OnlySays() && c.Accepted.Found
	default:
		c.Accepted = nil
	}
	c.Earlier = ""
	if s.Candidate == nil || err != nil {
		c.Candidate = nil
		return err
	}
	c.Candidate, err = reading(c.Claim, c.Candidate, s.Candidate.Version, texts[s.Candidate.Text])
	return err
}

func isCurrent(known *record.Reading, version record.Version) bool {
	return known != nil && known.Version == version && known.Revision == revision
}

// reading returns the reading of a version: the known one, if that is it.
func reading(c record.Claim, known *record.Reading, version record.Version, text record.Text) (*record.Reading, error) {
	if isCurrent(known, version) {
		return known, nil
	}
	r, err := Read(c, text)
	r.Version, r.Revision = version, revision
	return &r, err
}

// ReadsAny reports whether a claim rests on any of these lines.
func ReadsAny(claims []record.ClaimState, lines ...string) bool {
	for _, c := range claims {
		for _, line := range lines {
			// A quote may run over several lines, and so hold this one.
			if r, _ := Read(c.Claim, record.PageText(line)); r.Found || Holds(c.Quote, line) {
				return true
			}
		}
	}
	return false
}
