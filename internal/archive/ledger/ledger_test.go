package ledger

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
)

var start = time.Date(2027, time.March, 1, 6, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newLedger(t *testing.T) *Ledger {
	store := must(git.OpenBare(t.TempDir(), git.Options{}))
	t.Cleanup(func() { _ = store.Close() })
	return must(Open(store, ""))
}

func (l *Ledger) add(hour int, add Addition) {
	add.At, add.Status = start.Add(time.Duration(hour)*time.Hour), func() record.Status { return record.Status{} }
	must(l.Append(add))
}

func (l *Ledger) history() History { return must(ReadHistory(l.store, l.Tip())) }

// byHand commits a file on the tip, as a person would.
func (l *Ledger) byHand(path, content string) record.Object {
	edits := []git.Edit{{Path: path, ID: must(l.store.PutBlob([]byte(content)))}}
	return must(snapshot.Commit(l.store, l.tip.Commit, edits, snapshot.Machine(start), "Edit\n"))
}

func TestWhatWasAppendedOpensAgain(t *testing.T) {
	l := newLedger(t)
	for n := range 500 { // enough to be coded in parts
		l.Ensure(fmt.Sprint(n * 7919 % 500)).Name = "<\"é\">\n\u2028"
	}
	l.Archive.Digests = 3
	l.add(0, Addition{})
	again := must(Open(l.store, l.Tip()))
	if len(again.States) != 500 || !reflect.DeepEqual(again.States, l.States) || again.Archive.Digests != 3 || again.State("499") == nil {
		t.Errorf("the ledger came back as another, with %d sources", len(again.States))
	}
}

func TestOpenRefusesWhatItCannotRelyOn(t *testing.T) {
	l := newLedger(t)
	l.Ensure("a")
	l.add(0, Addition{})
	for _, row := range []struct{ path, content, says string }{
		{formatFile, "2\n", "upgrade"},
		{formatFile, "one", "is no ledger"},
		{sealFile, "{", "no valid seal.json"},
		{stateFile, "", "state.jsonl was edited"},
		{stateFile, `{"id":"b"}` + "\n", "state.jsonl was edited"},
		{archiveFile, `{"digests":9}`, "archive.json was edited"},
		{eventsFile, "{}\n", "events.jsonl was edited"},
		{readsFile, "{}\n", "reads.jsonl was edited"},
	} {
		_, err := Open(l.store, l.byHand(row.path, row.content))
		if err == nil || !strings.Contains(err.Error(), row.says) || errors.Is(err, ErrNewerFormat) != (row.says == "upgrade") {
			t.Errorf("%s with %q: got %v, want %s", row.path, row.content, err, row.says)
		}
	}
}

func TestAPersonsCommitIsNoEntry(t *testing.T) {
	l := newLedger(t)
	l.Ensure("a")
	l.add(0, Addition{Events: []record.Event{{Source: "a", Type: record.EventRemoved}}})
	l = must(Open(l.store, l.byHand(boardFile, "A note")))
	l.add(1, Addition{})
	damage, events := must(Verify(must(Commits(l.store, l.Tip())))), must(l.history().Events(""))
	if len(l.history()) != 2 || len(events) != 1 || len(damage) != 0 {
		t.Errorf("%d entries, %d events and the damage %q; want 2, 1 and none", len(l.history()), len(events), damage)
	}
}

func TestTimeNeverRunsBackwards(t *testing.T) {
	l := newLedger(t)
	for _, hour := range []int{1, 3, 2, 5} {
		l.add(hour, Addition{})
	}
	for hour, want := range []int{0, 1, 1, 3, 3, 4} {
		if got := len(l.history().Until(start.Add(time.Duration(hour) * time.Hour))); got != want {
			t.Errorf("by hour %d: %d entries, want %d", hour, got, want)
		}
	}
}

func TestOneSourcesLinesAreItsOwn(t *testing.T) {
	l := newLedger(t)
	ids := []string{"a", "a/b", "b", "b & <é>"}
	var events []record.Event
	for _, id := range ids {
		l.Ensure(id).Claims = []record.ClaimState{{Claim: record.Claim{ID: "b", Says: `"id":"a/b"`}}}
		events = append(events, record.Event{Source: id, Detail: `"source":"a"` + "\n" + `{"source":"b"}`})
	}
	l.add(0, Addition{Events: events})
	for _, id := range ids {
		if got := must(l.history().Events(id)); len(got) != 1 || got[0].Source != id {
			t.Errorf("the events of %s: %+v", id, got)
		}
		state, line, index, err := l.tip.Record(id)
		if err != nil || state.ID != id || !strings.Contains(string(index), record.Sum(line)+"\n") || record.Sum(index) != l.tip.Seal.Index {
			t.Errorf("the record of %s does not lead to the seal: %s, %v", id, line, err)
		}
	}
}

func TestOverdueTokensCatchUp(t *testing.T) {
	l := newLedger(t)
	down := func([]byte) []byte { return nil }
	up := func(seal []byte) []byte { return append([]byte("token for "), seal...) }
	for hour := range catchUp + 5 {
		l.add(hour, Addition{Stamp: down})
	}
	for _, want := range []int{5, 0, 0} {
		l.add(99, Addition{Stamp: up})
		history, waits := l.history(), 0
		for i, entry := range history {
			token, waiting, err := history[i:].Token()
			if waiting {
				waits++
			} else if err != nil || string(token) != string(up(entry.SealBytes)) {
				t.Errorf("entry %d has the token %q, %v", entry.Seal.Entry, token, err)
			}
		}
		if waits != want {
			t.Errorf("%d tokens wait, want %d", waits, want)
		}
	}
	if files := must(l.stampFiles()); len(files) != 1 {
		t.Errorf("the tip holds %d tokens, want only its own", len(files))
	}
}
