package markdown

import (
	"fmt"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/terminal"
	"fineprint.example/fineprint/internal/view/words"
)

func TestDigest(t *testing.T) {
	change := record.Event{Type: record.EventProposed, Kind: record.KindChange, Source: "docs", N: 2, Pull: 12, Until: now.AddDate(0, 0, 14),
		Summary: record.Summary{Added: 3, Removed: 1, Pages: []string{"contact.txt", "index.txt", "pricing.txt"}, PageCount: 5}}
	unopened := record.Event{Type: record.EventProposed, Kind: record.KindChange, Source: "my terms", N: 1, Until: now.AddDate(0, 0, -1)}
	digest := record.Digest{
		At: now, Counts: record.Counts{Unchanged: 7, Changed: 2, Errors: 1, NotDue: 4},
		News: []record.Event{
			{Type: record.EventPruned, Source: "a", Size: 1 << 20, Detail: record.PrunedBySize},
			{Type: record.EventPruned, Source: "b", Size: 2 << 20, Detail: record.PrunedBySize},
			{Type: record.EventFailed, Source: "shop", Count: 3, Since: now, Failure: &record.Failure{Reason: record.ReasonTimeout}},
			change,
			{Type: record.EventLapsed, Source: "shop", Claims: []string{"days", "price"}, Lapse: record.LapseStale},
		},
		Standing: []record.Event{unopened},
	}
	markdown := Digest(digest, "c0ffee", github)
	plain := terminal.Digest(digest, "c0ffee", github)
	for _, got := range []string{markdown, plain} {
		if !strings.HasPrefix(got, "10 checked: 7 unchanged, 2 changed, 0 unreadable, 1 errors, 4 not due\n") || !strings.HasSuffix(got, " c0ffee\n") {
			t.Errorf("wrong first or last line:\n%s", got)
		}
		inOrder(t, got, "Claims “days” and “price” are not confirmed", "3 lines added, 1 removed on /contact, /, /pricing and 2 more",
			"Review by 16 Mar 2027", github.Repository+"/pull/12", "3 times in a row", "raise timeout", "Still waiting", "Review was due",
			"not opened yet", "2 candidates (3.0 MiB)", "to stay within")
	}
	local := terminal.Digest(digest, "", record.Links{})
	inOrder(t, local, "fineprint diff docs", "fineprint diff 'my terms'")
	lacks(t, local, "not opened", "Ledger")
}

func TestAnEndedCandidateIsNotPromisedAPullRequest(t *testing.T) {
	got := terminal.Digest(record.Digest{News: []record.Event{
		{Type: record.EventProposed, Kind: record.KindChange, Source: "terms", N: 1},
		{Type: record.EventWithdrawn, Source: "terms", N: 1, Since: now, Until: now.AddDate(0, 0, 3)},
	}}, "", github)
	inOrder(t, got, "The accepted text is back", "3 days")
	lacks(t, got, "not opened")
}

func TestManyBaselinesMakeAShortDigest(t *testing.T) {
	var digest record.Digest
	for i := range 10_000 {
		digest.News = append(digest.News, record.Event{Type: record.EventProposed, Kind: record.KindBaseline, Source: fmt.Sprint("page-", i)})
	}
	digest.News = append(digest.News, record.Event{Type: record.EventProposed, Kind: record.KindChange, Source: "terms"})
	got := Digest(digest, "c0ffee", github)
	inOrder(t, got, "terms", "(10,000)", "9,992 more", "Accept all baselines")
	if len(got) > 2000 {
		t.Errorf("%d bytes", len(got))
	}
}

func TestAFullDigestKeepsEverySection(t *testing.T) {
	var digest record.Digest
	for range 50 {
		digest.News = append(digest.News, everyEvent(func() string { return strings.Repeat("&", 5000) })...)
	}
	got := Digest(digest, "c0ffee", github)
	if words.Length(got) > maxBody || !strings.HasSuffix(got, " c0ffee\n") {
		t.Errorf("%d characters, ending in %q", words.Length(got), got[len(got)-20:])
	}
	for _, s := range words.Sections(digest) {
		inOrder(t, got, s.Heading(), " more; see ")
	}
}

func TestEveryEventHasItsOwnSentence(t *testing.T) {
	said := map[string]bool{}
	for _, kind := range eventTypes {
		got := words.Event(record.Event{Type: kind, Detail: "It failed."})
		if said[got] || got == string(kind)+"." || !strings.HasSuffix(got, ".") {
			t.Errorf("%s: %q", kind, got)
		}
		said[got] = true
	}
}
