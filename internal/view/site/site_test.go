package site

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
)

const happyHour = "sources/of-bar.example--happy-hour/"

func wantAll(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(page, part) {
			t.Errorf("the page lacks %q", part)
		}
	}
}

func wantNone(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(page, part) {
			t.Errorf("the page holds %q", part)
		}
	}
}

func TestFilesAreSafeAndLinksLeadToThem(t *testing.T) {
	f := sample(t)
	f.addHostile()
	for _, id := range []string{"con", "Terms", "terms", "index.html"} {
		f.source(id, "").shows(1, record.PageText(terms)).end()
	}
	files := f.files(t)
	if _, ok := files[".nojekyll"]; !ok {
		t.Error("no .nojekyll")
	}
	safe, reserved := regexp.MustCompile(`^[a-z0-9_./-]+$`), regexp.MustCompile(`(^|/)con[./]`)
	reference := regexp.MustCompile(` (?:href|src)="([^"#:]+)"`)
	for name, content := range files {
		if !fs.ValidPath(name) || !safe.MatchString(name) || reserved.MatchString(name) {
			t.Errorf("unsafe path %q", name)
		}
		for _, match := range reference.FindAllStringSubmatch(content, -1) {
			if _, ok := files[path.Join(path.Dir(name), match[1])]; !ok {
				t.Errorf("%s refers to %s, which is not there", name, match[1])
			}
		}
	}
}

func TestTheBoardPutsTheUrgentFirst(t *testing.T) {
	board := sample(t).files(t)["index.html"]
	rest := board
	for _, part := range []string{
		"4 of 6 claims confirmed",
		"Refund rules", "5 days overdue", "Happy Hour", happyHour + "change-3.html", "15 Mar 2027", "10 days left",
		"Account fees", "The reply is a challenge page.", "gym.example/terms", "API documentation",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order", part)
		}
	}
}

func TestAChangeIsSetAgainstWhatWasAcceptedThen(t *testing.T) {
	files := sample(t).files(t)
	wantAll(t, files[happyHour+"change-1.html"], "Nothing was accepted", "Cocktails | 9,90 €")
	wantAll(t, files[happyHour+"change-2.html"], "<del>9,90</del>", "<ins>12,90</ins>", ">Accepted<", "/pull/12")
	wantAll(t, files[happyHour+"change-3.html"], "<del>Friday</del>", "<ins>Thursday</ins>", "Waiting for review")
	wantNone(t, files[happyHour+"change-3.html"], "9,90", "No picture")

	site := files["sources/of-api.example--docs/change-2.html"]
	wantAll(t, site, "on 3 pages", "New page", "All about webhooks.", "Removed page", "All about legacy.")
	if n := strings.Count(site, `class="diff"`); n != 1 {
		t.Errorf("the edit of the banner is shown %d times", n)
	}
}

func TestChangesOf(t *testing.T) {
	sighting := func(version record.Version) *record.Sighting { return &record.Sighting{Version: version} }
	proposed := func(n int, version record.Version) record.Event {
		return record.Event{Type: record.EventProposed, N: n, Kind: record.KindChange, Sighting: sighting(version)}
	}
	accepted := func(n int, version record.Version) record.Event {
		return record.Event{Type: record.EventAccepted, N: n, Acceptance: &record.Acceptance{Sighting: *sighting(version)}}
	}
	var got []string
	for _, c := range changesOf([]record.Event{
		proposed(1, "a"), accepted(1, "a"),
		proposed(2, "b"), {Type: record.EventSuperseded, N: 2}, proposed(3, "c"), accepted(3, "c"),
		accepted(1, "a"), // a revert
		proposed(4, "c"), {Type: record.EventRejected, N: 4},
		{Type: record.EventEdited, Acceptance: &record.Acceptance{Sighting: *sighting("x"), Edited: true}},
		proposed(5, "d"), {Type: record.EventWithdrawn, N: 5},
		{Type: record.EventUnaccepted}, proposed(6, "e"),
	}) {
		before := record.Version("none")
		if c.Before != nil {
			before = c.Before.Version
		}
		got = append(got, fmt.Sprintf("%s>%s %s", before, c.After.Version, c.Fate.Label))
	}
	const want = "none>a Accepted, a>b Superseded, a>c Accepted, c>a Accepted, a>c Rejected, a>x , x>d Withdrawn, none>e Waiting for review"
	if strings.Join(got, ", ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}

func TestTheTimelineFoldsReadsAndKeepsOutagesAndGaps(t *testing.T) {
	f := sample(t)
	s := f.source("holiday", "").shows(1, record.PageText(terms)).accept("editor").shows(5, record.PageText(terms))
	s.day += 20
	s.shows(5, record.PageText(terms)).end()
	files := f.files(t)
	wantAll(t, files[happyHour+"index.html"],
		"24 reads until 28 Jan 2027", "3 reads until 31 Jan 2027, 06:17: error (timeout)", "No complete reply came within 15s.", "accepted by editor")
	wantNone(t, files[happyHour+"index.html"], "longest gap")
	wantAll(t, files["sources/of-holiday/index.html"], "10 reads", "The longest gap between them was 21 days.")
}

func TestAHugeChangeIsCutAndSaysSo(t *testing.T) {
	var before, after strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&before, "Item %d of the catalogue costs %d €\n", i, i)
		fmt.Fprintf(&after, "Item %d of the catalogue costs %d €\n", i, i+1)
	}
	f := newFixture(t, 2)
	f.source("list", "").shows(1, record.PageText(before.String())).accept("editor").shows(1, record.PageText(after.String())).end()
	files := f.files(t)
	for _, name := range []string{"sources/of-list/change-1.html", "sources/of-list/change-2.html"} {
		wantAll(t, files[name], "too long for this page")
		if len(files[name]) > 2*maxShown {
			t.Errorf("%s has %d bytes", name, len(files[name]))
		}
	}
}

func TestSiteReportsWhatItCannotReadOrWrite(t *testing.T) {
	f, full := sample(t), errors.New("disk full")
	if err := Site(f.Archive, func(string, []byte) error { return full }); !errors.Is(err, full) {
		t.Errorf("err = %v", err)
	}
	clear(f.texts)
	if err := Site(f.Archive, func(string, []byte) error { return nil }); err == nil || !strings.Contains(err.Error(), "bar.example/happy-hour") {
		t.Errorf("err = %v", err)
	}
}

func TestPeriod(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0 seconds", 61 * time.Second: "1 minute 1 second", 2 * time.Hour: "2 hours", -37*time.Hour - time.Minute: "1 day 13 hours",
	} {
		if got := period(d); got != want {
			t.Errorf("period(%s) = %q, want %q", d, got, want)
		}
	}
}

// BenchmarkSite writes 1,000 sources, each with a year of daily reads, 12 kB of text and four changes.
func BenchmarkSite(b *testing.B) {
	var clauses strings.Builder
	for i := range 150 {
		fmt.Fprintf(&clauses, "%d. The customer agrees to what this clause says, and to what the next one says.\n", i)
	}
	f := newFixture(b, 365)
	for i := range 1000 {
		s := f.source(fmt.Sprintf("shop%d.example/terms", i), "")
		for price := range 5 {
			text := record.PageText(fmt.Sprintf("Shop %d charges %d €\n%s", i, price, &clauses))
			s.shows(2, text).accept("editor").shows(70, text).fails(1, record.ReasonTimeout, "")
		}
		s.claim("source", "", "").end()
	}
	var size atomic.Int64
	for b.Loop() {
		size.Store(0)
		if err := Site(f.Archive, func(_ string, data []byte) error { size.Add(int64(len(data))); return nil }); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(size.Load())/1e6, "MB")
}
