package track

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

var start = time.Date(2027, time.March, 1, 6, 0, 0, 0, time.UTC)

// story plays one step a day on a source whose text A is accepted on day 0.
type story struct {
	Tracker
	s   *record.State
	now time.Time
}

func newStory() *story {
	t := &story{s: &record.State{ID: "terms"}, now: start}
	t.Configure(t.s, &source.Source{
		URL: "https://partner.example/", Claims: []record.Claim{{ID: "fee"}},
		Policy: record.Policy{ReviewWithin: 2 * 86400, FreshFor: 30 * 86400},
	}, start)
	t.step("A")
	t.step("accept")
	return t
}

func (t *story) sighting(text string) record.Sighting {
	return record.Sighting{Version: record.Version(text), Text: record.Object(text), URL: t.s.URL}
}

// step takes a decision by its name, or a read: of the text in one letter, with "=" if only our rules moved.
func (t *story) step(step string) {
	s := t.s
	switch verb, text, _ := strings.Cut(step, ":"); verb {
	case "error":
		t.Observe(s, Observation{At: t.now, Failure: &record.Failure{Reason: record.ReasonTimeout}})
	case "deferred":
		t.Observe(s, Observation{At: t.now, Failure: &record.Failure{Reason: record.ReasonBudget}})
	case "accept":
		t.Accept(s, record.Acceptance{Sighting: s.Pending.Sighting, N: s.Pending.N, At: t.now})
		t.Recut(s, t.now)
	case "revert", "edit":
		t.Accept(s, record.Acceptance{Sighting: t.sighting(text), Edited: verb == "edit", At: t.now})
		t.Recut(s, t.now)
	case "unaccept":
		t.Unaccept(s, "editor", t.now)
		t.Recut(s, t.now)
	case "reject":
		t.Reject(s, "editor", t.now)
	case "reopen":
		t.Reopen(s, s.Rejected[0].N, "editor", t.now)
	case "edit-branch":
		t.Inspect(s, "edited", true, "editor", t.now)
	case "move":
		s.URL += "new"
	case "remove":
		t.Remove(s, t.now)
	case "confirmed":
		s.Claims[0].Confirmed = true
	case "check":
		t.Attest(s, record.Check{At: t.now, OK: true})
	default:
		t.Observe(s, Observation{At: t.now, Sighting: t.sighting(verb[:1]), Proven: strings.HasSuffix(verb, "=")})
	}
}

func (t *story) String() string {
	dayOf := func(at time.Time) int { return int(at.Sub(start) / day) }
	text := fmt.Sprintf("%s, read %d", t.s.Read.Outcome, dayOf(t.s.LastGoodRead))
	if c := t.s.Pending; c != nil {
		text += fmt.Sprintf(", %s %s%d since %d", c.Kind, c.Version, c.N, dayOf(c.Since))
		if c.Follows != nil {
			text += fmt.Sprintf(" after %d", c.Follows.N)
		}
		if c.Unstable {
			text += " unstable"
		}
	}
	return text
}

func TestTheTableOfReview(t *testing.T) {
	for _, row := range []struct{ name, steps, state, lastEvents string }{
		{"the accepted text", "A", "unchanged, read 1", ""},
		{"a change", "B", "changed, read 1, change B2 since 1", "observed proposed"},
		{"the same text again", "B B", "changed, read 2, change B2 since 1", ""},
		{"newer text keeps the clock", "B C", "changed, read 2, change C3 since 1 after 2", "observed superseded proposed"},
		{"the accepted text again", "B A", "unchanged, read 2", "observed withdrawn"},
		{"other text after a withdrawal has its own clock", "B A C", "changed, read 3, change C3 since 3", "observed proposed"},

		{"a withdrawn version returns", "B A B", "changed, read 3, change B3 since 1 after 2 unstable", "observed proposed"},
		{"two reads of the accepted text leave it open", "B A B A A", "unchanged, read 5, change B3 since 1 after 2 unstable", ""},
		{"the third withdraws it", "B A B A A A", "unchanged, read 6", "withdrawn"},
		{"a flip breaks the row", "B A B A A B A A", "unchanged, read 8, change B3 since 1 after 2 unstable", ""},
		{"a failure breaks the row", "B A B A A error A", "unchanged, read 7, change B3 since 1 after 2 unstable", "recovered"},
		{"a third version does not reset the clock", "B A B C A B", "changed, read 6, change B5 since 1 after 2 unstable", "observed proposed"},
		{"an acceptance forgets withdrawals", "B A C accept B", "changed, read 5, change B4 since 5", "observed proposed"},

		{"accepted", "B accept", "unchanged, read 1", "accepted"},
		{"accepted while the page shows the text before", "B A B A accept", "changed, read 4, change A4 since 5", "accepted proposed"},
		{"a late acceptance tells of the lapse", "confirmed B B accept", "unchanged, read 3", "lapsed accepted"},
		{"and so does a late rejection", "confirmed B B reject", "unreadable, read 3", "lapsed rejected"},
		{"and a late check", "confirmed B B check", "changed, read 3, change B2 since 2", "lapsed checked"},

		{"rejected", "B reject", "unreadable, read 1", "rejected"},
		{"a rejected version renews nothing", "B reject B", "unreadable, read 1", ""},
		{"and is no recovery", "B reject error B", "unreadable, read 1", ""},
		{"and leaves an open change open", "B reject C B", "unreadable, read 3, change C3 since 3", "observed"},
		{"a change that it hid keeps its clock", "B C reject B", "changed, read 4, change B4 since 1", "observed proposed"},
		{"it counts until another is accepted", "B reject C accept B", "changed, read 5, change B4 since 5", "observed proposed"},
		{"reopened", "B reject reopen", "changed, read 1, change B2 since 1", "reopened"},
		{"reopened after the page moved on", "B reject A reopen", "unchanged, read 3", "reopened"},

		{"a revert", "B accept revert:A", "changed, read 1, change B3 since 3", "accepted proposed"},
		{"a revert to what the page shows", "B accept A revert:A", "unchanged, read 3", "accepted"},
		{"a snapshot edited by hand", "edit:X", "changed, read 0, baseline A2 since 1", "edited proposed"},
		{"the page showing that edit does not accept it", "edit:X X", "changed, read 2, baseline X3 since 1 after 2", "observed superseded proposed"},
		{"a deleted snapshot", "unaccept", "changed, read 0, baseline A2 since 1", "unaccepted proposed"},
		{"a candidate edited by hand", "B edit-branch", "changed, read 1, change B2 since 1", "edited"},
		{"closing that one brings a clean one", "B edit-branch reject", "changed, read 1, change B3 since 1 after 2", "superseded proposed"},

		{"a new url with the same text", "move A", "changed, read 2, baseline A2 since 2", "observed proposed"},
		{"our rules moved", "B=", "changed, read 1, rebaseline B2 since 1", "observed proposed"},
		{"our rules moved while a change waited", "B C=", "changed, read 2, change C3 since 1 after 2", "observed superseded proposed"},
		{"the page moved after our rules", "B= C", "changed, read 2, change C3 since 2 after 2", "observed superseded proposed"},

		{"an error is no change and renews nothing", "error", "error, read 0", "failed"},
		{"an error leaves a change open", "B error", "error, read 1, change B2 since 1", "failed"},
		{"a recovery", "error error A", "unchanged, read 3", "recovered"},
		{"a deferred source was not read", "deferred", "unchanged, read 0", ""},
		{"a removed source", "B remove", "changed, read 1", "removed"},
	} {
		t.Run(row.name, func(t *testing.T) {
			story := newStory()
			for step := range strings.FieldsSeq(row.steps) {
				story.now, story.Events = story.now.Add(day), nil
				story.step(step)
			}
			var events []string
			for _, e := range story.Events {
				events = append(events, string(e.Type))
			}
			if story.String() != row.state || !slices.Equal(events, strings.Fields(row.lastEvents)) {
				t.Errorf("after %s:\n got %s %v\nwant %s [%s]", row.steps, story, events, row.state, row.lastEvents)
			}
		})
	}
}

func TestASiteIsAsFreshAsItsStalestPage(t *testing.T) {
	story := newStory()
	now := start.Add(5 * day)
	site := &record.Site{Pages: []record.SitePage{
		{Path: "index.txt", Read: now},
		{Path: "prices.txt", Read: start.Add(day), Failure: &record.Failure{Reason: record.ReasonTimeout}},
		{Path: "never-read.txt", Failure: &record.Failure{Reason: record.ReasonTimeout}},
	}}
	story.Events = nil
	for range 2 {
		story.Observe(story.s, Observation{At: now, Sighting: story.sighting("A"), Site: site})
	}
	if got := story.String(); got != "unchanged, read 1" || len(story.Events) != 1 || story.Events[0].Summary.PageCount != 2 {
		t.Errorf("got %s with %+v, want the read of day 1 and one event of two pages", got, story.Events)
	}
}
