package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

const day = 24 * time.Hour

var now = time.Date(2027, time.March, 1, 6, 0, 0, 0, time.UTC)

// prints compares a value with how it should print.
func prints(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s: got %s, want %s", what, text, want)
	}
}

func TestPrune(t *testing.T) {
	const uncapped = 1 << 40
	for _, row := range []struct {
		name      string
		retention time.Duration
		maxSize   int64
		removed   bool
		want      string
	}{
		{"forever", 0, uncapped, false, "[]"},
		{"by age", 25 * day, uncapped, false, "[5 retention]"},
		{"on the last day", 30 * day, uncapped, false, "[]"},
		{"protected evidence is not counted", 0, 300, false, "[]"},
		{"oldest first", 0, 199, false, "[5 max_size 6 max_size]"},
		{"what ages out makes room", 25 * day, 200, false, "[5 retention]"},
		{"both", 25 * day, 100, false, "[5 retention 6 max_size]"},
		{"a removed source protects nothing", 45 * day, uncapped, true, "[1 retention 2 retention 3 retention]"},
	} {
		s := &record.State{
			Removed:  row.removed,
			Accepted: &record.Acceptance{Sighting: record.Sighting{Evidence: "1"}},
			Rejected: []record.Candidate{{Sighting: record.Sighting{Evidence: "2"}}},
			Pending:  &record.Candidate{Sighting: record.Sighting{Evidence: "3"}},
			Observed: &record.Sighting{Evidence: "4"},
		}
		for n := 1; n <= 7; n++ { // from 70 days old to 10
			s.Evidence = append(s.Evidence, record.Evidence{N: n, Commit: record.Object(fmt.Sprint(n)), Size: 100, At: now.AddDate(0, 0, 10*n-80)})
		}
		var pruned []string
		for _, e := range Prune([]*record.State{s}, source.Settings{Retention: row.retention, MaxSize: row.maxSize}, now) {
			pruned = append(pruned, fmt.Sprint(e.N, " ", e.Detail))
		}
		prints(t, row.name, pruned, row.want)
		prints(t, row.name+": kept and pruned", len(s.Evidence)+len(pruned), "7")
	}
}

func TestWhichRefsGo(t *testing.T) {
	s := &record.State{
		ID: "a", Candidates: 5, Pending: &record.Candidate{N: 5}, Evidence: []record.Evidence{{N: 2}},
		Closing: []record.Closing{{N: 1, Commit: "ours"}, {N: 2, Commit: "ours", Pull: 7}, {N: 3, Commit: "ours"}},
	}
	states, refs := []*record.State{s}, Refs{
		record.CandidateRef("a", 1): "ours",
		record.CandidateRef("a", 2): "ours", // its pull request is still open
		record.CandidateRef("a", 3): "added to",
		record.CandidateRef("a", 8): "unrecorded",
		record.EvidenceRef("a", 1):  "pruned",
		record.EvidenceRef("a", 2):  "kept",
		record.EvidenceRef("a", 6):  "about to be recorded",
		record.EvidenceRef("b", 1):  "of a new source",
	}
	prints(t, "spent", SpentRefs(states, refs), "[refs/fineprint/evidence/a-1 refs/heads/fineprint/change/a-1]")
	prints(t, "missing", len(MissingBranches(states, refs)), "1")
	prints(t, "unrecorded", UnrecordedBranches(states, refs), "[fineprint/change/a-8]")
	ForgetClosed(states, refs)
	prints(t, "closings with work left", len(s.Closing), "2")
	Adopt(states, refs, now)
	prints(t, "candidates and evidence after adopting", []int{s.Candidates, len(s.Evidence)}, "[8 2]")
}

func TestTheOrderOfPullRequests(t *testing.T) {
	open := func(id string, c record.Candidate, opened ...time.Time) *record.State {
		return &record.State{ID: id, Pending: &c, Opened: opened}
	}
	change, older := record.Candidate{Kind: record.KindChange, Since: now}, record.Candidate{Kind: record.KindChange, Since: now.Add(-day)}
	var order []string
	for _, s := range PullWork([]*record.State{
		open("baseline", record.Candidate{Kind: record.KindBaseline}),
		open("rebaseline", record.Candidate{Kind: record.KindRebaseline}),
		open("change", change, now, now),
		open("older", older, now.Add(-day), now, now),
		open("fourth-today", older, now.Add(-23*time.Hour), now, now),
		open("edited", record.Candidate{Edited: true}),
		open("done", record.Candidate{Pull: 1, Routed: true}),
	}, now).Open {
		order = append(order, s.ID)
	}
	prints(t, "to open", order, "[older change rebaseline baseline]")
}

func TestLeases(t *testing.T) {
	a := &record.Archive{
		Publisher: &record.Lease{Holder: "other", Until: now.Add(time.Minute)},
		Leases: []record.Lease{
			{Holder: "us", Until: now.Add(time.Minute), Sources: []string{"ours"}},
			{Holder: "other", Until: now.Add(time.Minute), Sources: []string{"theirs"}},
			{Holder: "dead", Until: now, Sources: []string{"freed"}},
		},
	}
	prints(t, "leased", Leased(a, "us", now), "map[theirs:true]")
	Release(a, "us", now)
	prints(t, "left after a release", []string{fmt.Sprint(len(a.Leases)), a.Leases[0].Holder, a.Publisher.Holder}, "[1 other other]")
}

func TestShards(t *testing.T) {
	for _, text := range []string{"", "2", "0/4", "5/4", "a/b", "1/4/2"} {
		if _, err := ParseShard(text); err == nil {
			t.Errorf("%q passes for a shard", text)
		}
	}
	for host := range 20 {
		var holders []int
		for _, address := range []string{"https://h%d.bücher.example/a", "http://H%d.xn--bcher-kva.example.:8080/b"} {
			for i := 1; i <= 4; i++ {
				if (Shard{i, 4}).Holds(fmt.Sprintf(address, host)) {
					holders = append(holders, i)
				}
			}
		}
		if len(holders) != 2 || holders[0] != holders[1] {
			t.Errorf("the pages of host %d go to the shards %v", host, holders)
		}
	}
	a, tomorrow := &record.Archive{}, now.Add(day)
	prints(t, "the last of its round", []bool{
		Finish(a, Shard{1, 2}, now), Finish(a, Shard{1, 2}, now), Finish(a, Shard{2, 2}, tomorrow), Finish(a, Shard{1, 2}, tomorrow),
	}, "[false false false true]")
}

func TestWhoGetsWhichDigest(t *testing.T) {
	config := source.Load([]source.File{
		{Path: "fineprint.toml", Data: []byte("[defaults]\ntimezone = 'Europe/Berlin'")},
		{Path: "sources/a.toml", Data: []byte("url = 'https://a.example/'\nemail = ['editor@team.example', 'legal@team.example']")},
		{Path: "sources/b.toml", Data: []byte("url = 'https://b.example/'\nemail = 'editor@team.example'")},
	})
	d := Desk{Archive: &record.Archive{}, Config: config}
	for _, step := range []struct {
		name  string
		after time.Duration
		news  string
		want  string // each recipient, with the sources of its news
	}{
		{"the day's first goes to all", 0, "b", "[forge:b editor:b legal:]"},
		{"a later one to those with news", time.Hour, "b", "[forge:b editor:b]"},
		{"a removed source is everybody's", 2 * time.Hour, "gone", "[forge:gone editor:gone legal:gone]"},
		{"the day ends at local midnight", 17 * time.Hour, "b", "[forge:b editor:b legal:]"},
	} {
		d.Now, d.Archive.Outbox, d.Archive.News = now.Add(step.after), nil, []record.Event{{Source: step.news, Type: record.EventRecovered}}
		whole := d.Cut(true)
		var got []string
		for _, delivery := range d.Archive.Outbox {
			who, _, _ := strings.Cut(delivery.To.Address, "@")
			if who == "" {
				who = string(delivery.To.Channel)
			}
			who += ":"
			for _, e := range delivery.Digest.News {
				who += e.Source
			}
			got = append(got, who)
			prints(t, step.name+": the id", delivery.Digest.ID, whole.ID)
		}
		prints(t, step.name, got, step.want)
	}
}

func TestAProblemIsNamedOnceADay(t *testing.T) {
	d := Desk{Archive: &record.Archive{}, Config: source.Load(nil)}
	problem := record.Event{Type: record.EventProblem, Detail: "Issues are switched off."}
	var told []int
	for _, after := range []time.Duration{0, time.Hour, 2 * time.Hour, day} {
		d.Now = now.Add(after)
		d.Archive.News = d.Untold([]record.Event{problem, problem})
		told = append(told, len(d.Cut(false).News))
	}
	prints(t, "named", told, "[1 0 0 1]")
}

func TestTheFirstAndThirdFailureAreNews(t *testing.T) {
	prints(t, "news", slices.DeleteFunc([]int{1, 2, 3, 4, 6}, func(n int) bool {
		return !IsNews(record.Event{Type: record.EventFailed, Count: n})
	}), "[1 3]")
}
