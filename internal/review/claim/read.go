package claim

import (
	"cmp"
	"time"

	"golang.org/x/text/unicode/norm"

	"fineprint.example/fineprint/internal/record"
)

// revision rises when a claim would read another thing from the same text, so that stored readings are made anew.
const revision = 1

// Loader returns a stored text.
type Loader func(record.Object) (record.Text, error)

// Read holds a claim against a text: its pattern, else its quote, else what it says.
func Read(c record.Claim, text record.Text) (record.Reading, error) {
	if c.Pattern != "" {
		return readPattern(c, text)
	}
	return readWords(cmp.Or(c.Quote, c.Says), text), nil
}

// Refresh brings what each claim reads up to the accepted and the pending version, loading a text only when one of
// them moved. It returns the new mismatches.
func Refresh(s *record.State, now time.Time, load Loader) ([]record.Event, error) {
	var events []record.Event
	load = once(load)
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
		accepted, pending := c.Accepted, c.Pending
		if err := refresh(s, c, load); err != nil {
			return nil, err
		}
		if r := c.Accepted; r != nil && Contradicts(c, r) && (!sameFinding(accepted, r) || accepted.Version != r.Version) {
			events = append(events, mismatch(r))
		}
		if r := c.Pending; r != nil && Contradicts(c, r) && !sameFinding(pending, r) {
			e := mismatch(r)
			e.N, e.Pull = s.Pending.N, s.Pending.Pull
			events = append(events, e)
		}
	}
	return events, nil
}

func sameFinding(a, b *record.Reading) bool {
	return a != nil && a.Found == b.Found && a.Value == b.Value && a.Other == b.Other
}

func refresh(s *record.State, c *record.ClaimState, load Loader) (err error) {
	stored := func(object record.Object) func() (record.Text, error) {
		return func() (record.Text, error) { return load(object) }
	}
	// For a source that is not fetched, a paste is the newer word.
	check := latestCheck(s, c)
	switch pasted := check != nil && check.Text != "" && check.URL == s.URL; {
	case pasted && (!hasAccepted(s) || s.Policy.Manual):
		text := record.PageText(norm.NFC.String(check.Text))
		c.Accepted, err = reading(c.Claim, c.Accepted, text.Version(), func() (record.Text, error) { return text, nil })
		c.Stood = false // whoever pasted it judged what we say against it
	case hasAccepted(s):
		if c.Earlier != "" && c.Earlier != s.Accepted.Text && c.OnlySays() {
			earlier, err := load(c.Earlier)
			if err != nil {
				return err
			}
			c.Stood = c.Stood || readWords(c.Says, earlier).Found
		}
		c.Accepted, err = reading(c.Claim, c.Accepted, s.Accepted.Version, stored(s.Accepted.Text))
		c.Stood = c.Stood || err == nil && c.OnlySays() && c.Accepted.Found
	default:
		c.Accepted = nil
	}
	c.Earlier = ""
	if s.Pending == nil || err != nil {
		c.Pending = nil
		return err
	}
	c.Pending, err = reading(c.Claim, c.Pending, s.Pending.Version, stored(s.Pending.Text))
	return err
}

// reading returns the reading of a version: the known one, if that is it.
func reading(c record.Claim, known *record.Reading, version record.Version, load func() (record.Text, error)) (*record.Reading, error) {
	if known != nil && known.Version == version && known.Revision == revision {
		return known, nil
	}
	text, err := load()
	if err != nil {
		return nil, err
	}
	r, err := Read(c, text)
	r.Version, r.Revision = version, revision
	return &r, err
}

// once loads each text one time, however many claims read it.
func once(load Loader) Loader {
	var texts map[record.Object]record.Text
	return func(object record.Object) (record.Text, error) {
		if text, ok := texts[object]; ok {
			return text, nil
		}
		text, err := load(object)
		if texts == nil {
			texts = map[record.Object]record.Text{}
		}
		texts[object] = text
		return text, err
	}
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
