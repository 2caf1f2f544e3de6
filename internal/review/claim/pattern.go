package claim

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"fineprint.example/fineprint/internal/record"
)

// maxValue bounds what a careless pattern can copy from a page into the ledger.
const maxValue = 300

// ReadPatterns brings what each pattern reads up to the accepted and the pending version, loading a text only when
// one of them moved. It returns the new mismatches.
func ReadPatterns(s *record.State, now time.Time, load func(record.Object) (record.Text, error)) ([]record.Event, error) {
	var events []record.Event
	for i := range s.Claims {
		c := &s.Claims[i]
		if c.Pattern == "" {
			continue
		}
		mismatch := func(r *record.Reading) record.Event {
			return record.Event{
				At: now, Source: s.ID, Type: record.EventMismatch,
				Version: r.Version, Claims: []string{c.ID}, Says: c.Says, Reading: r,
			}
		}

		version, text := reliedOn(s, load)
		moved, err := refresh(&c.Accepted, c.Claim, version, text)
		if err != nil {
			return nil, err
		}
		if moved && !c.Accepted.Agrees {
			events = append(events, mismatch(c.Accepted))
		}

		if s.Pending == nil {
			c.Pending = nil
			continue
		}
		before := c.Pending
		moved, err = refresh(&c.Pending, c.Claim, s.Pending.Version, func() (record.Text, error) { return load(s.Pending.Text) })
		if err != nil {
			return nil, err
		}
		if told := before != nil && before.Found == c.Pending.Found && before.Value == c.Pending.Value; moved && !told && !c.Pending.Agrees {
			e := mismatch(c.Pending)
			e.N, e.Pull = s.Pending.N, s.Pending.Pull
			events = append(events, e)
		}
	}
	return events, nil
}

// reliedOn returns the text that claims rest on: the accepted one, or else what an editor pasted with a check.
// For a source that is not fetched, a paste is the newer word.
func reliedOn(s *record.State, load func(record.Object) (record.Text, error)) (record.Version, func() (record.Text, error)) {
	pasted := s.Check != nil && s.Check.Text != "" && s.Check.URL == s.URL
	switch {
	case pasted && (!hasAccepted(s) || s.Policy.Manual):
		text := record.PageText(norm.NFC.String(s.Check.Text))
		return text.Version(), func() (record.Text, error) { return text, nil }
	case hasAccepted(s):
		return s.Accepted.Version, func() (record.Text, error) { return load(s.Accepted.Text) }
	}
	return "", nil
}

// refresh makes a reading that of the given version, and reports whether it read anew.
func refresh(reading **record.Reading, c record.Claim, version record.Version, load func() (record.Text, error)) (bool, error) {
	if version == "" {
		*reading = nil
		return false, nil
	}
	if *reading != nil && (*reading).Version == version {
		return false, nil
	}
	text, err := load()
	if err != nil {
		return false, err
	}
	r, err := Read(c, text)
	r.Version = version
	*reading = &r
	return err == nil, err
}

// Read applies a claim's pattern to a text. The first match counts, and spacing does not.
func Read(c record.Claim, text record.Text) (record.Reading, error) {
	pattern, err := regexp.Compile("(?m)" + c.Pattern)
	if err != nil {
		return record.Reading{}, fmt.Errorf("the pattern of claim %q: %w", c.ID, err)
	}
	for _, page := range text {
		if match := pattern.FindStringSubmatch(page.Text); match != nil {
			value := spaced(match[min(1, len(match)-1)])
			return record.Reading{
				Found:  true,
				Value:  strings.ToValidUTF8(value[:min(len(value), maxValue)], ""),
				Agrees: value == spaced(c.Says),
			}, nil
		}
	}
	return record.Reading{}, nil
}

func spaced(s string) string { return strings.Join(strings.Fields(norm.NFC.String(s)), " ") }
