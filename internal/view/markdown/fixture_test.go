package markdown

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/view/words"
)

var (
	now    = time.Date(2027, 3, 2, 6, 17, 0, 0, time.UTC)
	github = record.Links{Repository: "https://forge.example/team/archive"}
)

func text(lines ...string) record.Text { return record.PageText(strings.Join(lines, "\n") + "\n") }

// review returns a change of a price list, or a baseline if nothing is accepted.
func review(accepted, proposed record.Text) words.Review {
	const address = "https://partner.example/menu"
	candidate := &record.Candidate{
		Sighting: record.Sighting{Version: proposed.Version(), URL: address, Seen: now, After: now.AddDate(0, 0, -1)},
		N:        2, Kind: record.KindChange, Since: now, Commit: "c0ffee", Summary: diff.Summarize(accepted, proposed),
	}
	if accepted == nil {
		candidate.Kind = record.KindBaseline
	}
	state := &record.State{ID: "partner/menu", URL: address, Candidate: candidate, Policy: record.Policy{ReviewWithin: 14 * 24 * 3600}}
	return words.Review{State: state, Texts: words.Texts{Before: accepted, After: proposed}, Base: "main", Links: github}
}

func briefOf(reviews ...words.Review) string {
	var brief Brief
	for _, r := range reviews {
		brief.Add(r)
	}
	return brief.Text(now)
}

// render gives Markdown to a real engine, which lets raw HTML through as a forge's does before it filters.
func render(t testing.TB, markdown string) *goquery.Document {
	t.Helper()
	var page bytes.Buffer
	engine := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := engine.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	doc, err := goquery.NewDocumentFromReader(&page)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// seen returns what a reader sees of the matching elements, with "|" between them.
func seen(doc *goquery.Document, selector string) string {
	texts := doc.Find(selector).Map(func(_ int, s *goquery.Selection) string { return collapse(s.Text()) })
	return strings.Join(texts, "|")
}

func collapse(s string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(s, "\u200b", "")), " ")
}

func inOrder(t *testing.T, got string, parts ...string) {
	t.Helper()
	rest := got
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%.3000s", part, got)
		}
	}
}

func lacks(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("%q is in:\n%.3000s", part, got)
		}
	}
}

var eventTypes = []record.EventType{
	record.EventObserved, record.EventProposed, record.EventOpened, record.EventSuperseded, record.EventWithdrawn,
	record.EventAccepted, record.EventUnaccepted, record.EventRejected, record.EventReopened, record.EventEdited,
	record.EventFailed, record.EventPagesFailed, record.EventCrawlCut, record.EventRecovered, record.EventChecked,
	record.EventExpiring, record.EventLapsed, record.EventConfirmed, record.EventMismatch, record.EventPruned,
	record.EventRemoved, record.EventProblem,
}

// everyEvent returns an event of each type, with outside text from next in every field that can hold it.
func everyEvent(next func() string) (events []record.Event) {
	for i, kind := range eventTypes {
		events = append(events, record.Event{
			At: now, Source: next(), Type: kind, N: i + 1, By: next(), Detail: next(), Says: next(), Claims: []string{next()},
			Summary:    record.Summary{Added: 1, Pages: []string{next(), next()}, PageCount: 2},
			Reading:    &record.Reading{Found: true, Value: next()},
			Failure:    &record.Failure{Reason: record.ReasonBotWall, Detail: next(), Hint: next()},
			Acceptance: &record.Acceptance{Approvers: []string{next()}},
			Check:      &record.Check{Scope: next()},
		})
	}
	return events
}
