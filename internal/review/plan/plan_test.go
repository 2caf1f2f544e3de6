package plan

import (
	"fmt"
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
			Removed:   row.removed,
			Accepted:  &record.Acceptance{Sighting: record.Sighting{Evidence: "1"}},
			Rejected:  []record.Candidate{{Sighting: record.Sighting{Evidence: "2"}}},
			Candidate: &record.Candidate{Sighting: record.Sighting{Evidence: "3"}},
			Observed:  &record.Sighting{Evidence: "4"},
		}
		for n := 1; n <= 7; n++ { // from 70 days old to 10
			s.Evidence = append(s.Evidence, record.Evidence{N: n, Commit: record.Object(fmt.Sprint(n)), Size: 100, At: now.AddDate(0, 0, 10*n-80)})
		}
		var pruned []string
		for _, e := range Prune([]*record.State{s}, source.Settings{Retention: row.retention, MaxSize: row.maxSize}, now.Add(-day), now) {
			pruned = append(pruned, fmt.Sprint(e.N, " ", e.Detail))
		}
		prints(t, row.name, pruned, row.want)
		prints(t, row.name+": kept and pruned", len(s.Evidence)+len(pruned), "7")
	}
}

func TestWhichRefsGo(t *testing.T) {
	s := &record.State{
		ID: "a", Candidates: 5, Candidate: &record.Candidate{N: 5}, Evidence: []record.Evidence{{N: 2}},
		Closing: []record.Closing{{N: 1, Commit: "ours"}, {N: 2, Commit: "ours", Pull: 7}, {N: 3, Commit: "ours"}},
	}
	states, refs := []*record.State{s}, Refs{
		s.BranchRef(1):                "ours",
		s.BranchRef(2):                "ours", // its pull request is still open
		s.BranchRef(3):                "added to",
		s.BranchRef(8):                "unrecorded",
		s.EvidenceRef(1):              "pruned",
		s.EvidenceRef(2):              "kept",
		s.EvidenceRef(6):              "about to be recorded",
		record.EvidencePrefix + "b-1": "of a new source",
	}
	a := &record.Archive{}
	prints(t, "spent", SpentRefs(a, states, refs), "[refs/fineprint/evidence/a-1 refs/heads/fineprint/change/a-1]")
	prints(t, "to cut", len(ToCut(a, states, refs, func(string) bool { return true }).Candidates), "1")
	prints(t, "to cut before it is due", len(ToCut(a, states, refs, func(string) bool { return false }).Candidates), "0")
	prints(t, "unrecorded", UnrecordedBranches(states, refs), "[fineprint/change/a-8]")
	ForgetEnded(a, states, refs, nil)
	prints(t, "closings with work left", len(s.Closing), "2")
	ForgetEnded(a, states, refs, map[string]string{s.BranchRef(1): "editor"})
	prints(t, "once a branch is a person's", len(s.Closing), "1")
}

func TestARenamedSourceKeepsItsEvidence(t *testing.T) {
	old := &record.State{ID: "a", Removed: true, RenamedTo: "b", Candidates: 2}
	renamed := &record.State{ID: "b", Candidates: 2, Former: []record.FormerID{{ID: "a", Last: 2}}, Evidence: []record.Evidence{{N: 2}}}
	refs := Refs{renamed.EvidenceRef(1): "pruned", renamed.EvidenceRef(2): "kept"}
	prints(t, "spent", SpentRefs(&record.Archive{}, []*record.State{old, renamed}, refs), "[refs/fineprint/evidence/a-1]")
}

func TestLeases(t *testing.T) {
	a := &record.Archive{
		Publisher: &record.Lease{Holder: "other", Until: now.Add(time.Minute)},
		Leases: []record.Lease{
			{Holder: "us", Until: now.Add(time.Minute), Sources: []string{"ours"}},
			{Holder: "other", Until: now.Add(time.Minute), Sources: []string{"theirs"}},
			{Holder: "ahead", From: now.AddDate(1, 0, 0), Until: now.AddDate(1, 0, 1), Sources: []string{"future"}},
			{Holder: "ahead in format 1", Until: now.AddDate(1, 0, 0), Sources: []string{"future too"}},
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
