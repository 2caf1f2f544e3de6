package words

import (
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
)

func TestBetweenSaysNothingTwice(t *testing.T) {
	t.Parallel()
	to := time.Date(2027, 3, 2, 6, 17, 40, 0, time.UTC)
	for gap, want := range map[time.Duration]string{
		20 * time.Second: "on 2 Mar 2027 06:17 UTC",
		time.Hour:        "on 2 Mar 2027 between 05:17 and 06:17 UTC",
		7 * time.Hour:    "between 1 Mar 2027 23:17 and 2 Mar 2027 06:17 UTC",
	} {
		if got := between(to.Add(-gap).In(time.FixedZone("", 3*60*60)), to); got != want {
			t.Errorf("reads %s apart: got %q, want %q", gap, got, want)
		}
	}
}

func TestALostQuoteIsToldWithWhatWeSay(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ says, quote, want string }{
		{"VAT included", "Prices include VAT.", "we say “VAT included”, but the new text does not have the words “Prices include VAT.”"},
		{"", "include VAT", "the new text does not have the words “include VAT”."},
		{"include VAT", "include VAT", "the new text does not have the words “include VAT”."},
	} {
		e := record.Event{Type: record.EventMismatch, N: 2, Claims: []string{"vat"}, Says: c.says, Reading: &record.Reading{Words: c.quote}}
		if got, want := Event(e), "Claim “vat”: "+c.want; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
