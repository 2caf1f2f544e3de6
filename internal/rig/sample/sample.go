// Package sample writes a small real archive entry by entry, with no network and no run, for tests of what reads one
// back. It can write entries of format 1, and forge a ledger as one who can push would.
package sample

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/ledger"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/history"
	"fineprint.example/fineprint/internal/review/track"
)

// Archive is an archive in the making. Change its states, and then call Record.
type Archive struct {
	*ledger.Ledger
	Tracker track.Tracker
	Store   *git.Store
	Refs    map[string]record.Object
	Main    record.Object // the tree of the default branch
	Now     time.Time

	// These say how the next entries are written.
	Format1, AuthorityDown bool

	t testing.TB
}

// New returns an empty archive.
func New(t testing.TB) *Archive {
	a := &Archive{t: t, Refs: map[string]record.Object{}, Now: time.Date(2027, time.March, 1, 6, 0, 0, 0, time.UTC)}
	a.Store = must(git.OpenBare(t.TempDir(), git.Options{}))
	t.Cleanup(func() { _ = a.Store.Close() })
	a.Ledger = must(ledger.Open(a.Store, ""))
	return a
}

// must panics, which fails the test with the place of the fault.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Token stands in for an authority's token. The stories use a real one.
func Token(seal []byte) []byte { return []byte("token for " + record.Sum(seal)) }

// CheckToken checks what Token made.
func CheckToken(token, seal []byte) (history.Stamp, error) {
	if string(token) != string(Token(seal)) {
		return history.Stamp{}, errors.New("it is for other data")
	}
	return history.Stamp{}, nil
}

// Read has a source show a text and a margin.
func (a *Archive) Read(id, text, margin string) {
	s := a.Ensure(id)
	if s.URL == "" {
		s.URL = "https://partner.example/" + id
	}
	o := track.Observation{At: a.Now, Margin: &record.Margin{}, Sighting: record.Sighting{
		Version: record.PageText(text).Version(), Text: must(a.Store.PutBlob([]byte(text))), URL: s.URL, Seen: a.Now,
	}}
	if margin != "" {
		o.Margin = &record.Margin{Sum: record.Sum([]byte(margin)), Text: must(a.Store.PutBlob([]byte(margin)))}
	}
	bundle := evidence.NewBundle(a.Store)
	if err := bundle.AddReply("", evidence.Part{}, &record.Reply{URL: s.URL, Status: http.StatusOK, Body: []byte("<p>" + text)}); err != nil {
		a.t.Fatal(err)
	}
	o.Evidence = must(bundle.Commit(&o.Sighting))
	o.Sighting.Evidence = o.Evidence.Commit
	a.Tracker.Observe(s, o)
	for _, e := range s.Evidence {
		a.Refs[s.EvidenceRef(e.N)] = e.Commit
	}
}

// Accept accepts a source's open candidate.
func (a *Archive) Accept(id, note string) {
	s := a.State(id)
	a.Main = must(a.Store.EditTree(a.Main, snapshot.Place(snapshot.Dir, id, &s.Candidate.Sighting)))
	a.Tracker.Accept(s, record.Acceptance{Sighting: s.Candidate.Sighting, N: s.Candidate.N, At: a.Now, By: "editor", Note: note})
}

// Record writes an entry, and lets a day pass.
func (a *Archive) Record() {
	must(a.Append(ledger.Addition{
		At: a.Now, Events: a.Tracker.Events, Reads: a.Tracker.Reads, Views: func() ledger.Views { return ledger.Views{} },
		Stamp: func(seal []byte) []byte {
			if a.AuthorityDown {
				return nil
			}
			return Token(seal)
		},
	}))
	a.Tracker, a.Now = track.Tracker{}, a.Now.AddDate(0, 0, 1)
	if a.Format1 {
		entries := a.History()
		seal := entries[len(entries)-1].Seal
		seal.Statements = ""
		a.Ledger = must(ledger.Open(a.Store, a.Forge(seal.Entry, Resealed(seal, map[string]string{"FORMAT": "1\n"}))))
	}
}

// Resealed adds a seal and its token to an entry's files.
func Resealed(seal ledger.Seal, files map[string]string) map[string]string {
	sealed := append(must(json.MarshalIndent(seal, "", " ")), '\n')
	files["seal.json"], files[TokenPath(seal.Entry)] = string(sealed), string(Token(sealed))
	return files
}

// TokenPath returns the file of an entry's token.
func TokenPath(entry int) string { return fmt.Sprintf("stamps/%08d.tsr", entry) }

// History returns the entries.
func (a *Archive) History() ledger.History { return must(ledger.ReadHistory(a.Store, a.Tip())) }

// Forge returns the tip of another ledger, in which an entry has other files, of which an empty one is deleted. With no
// files the entry is dropped.
func (a *Archive) Forge(entry int, files map[string]string) record.Object {
	var parent record.Object
	for _, e := range a.History() {
		commit := e.Commit
		if e.Seal.Entry == entry && files == nil {
			continue
		}
		var edits []git.Edit
		for path, content := range files {
			switch {
			case e.Seal.Entry != entry:
			case content == "":
				edits = append(edits, git.Edit{Path: path})
			default:
				edits = append(edits, git.Edit{Path: path, ID: must(a.Store.PutBlob([]byte(content)))})
			}
		}
		parent = must(snapshot.Commit(a.Store, git.Commit{ID: parent, Tree: commit.Tree}, edits, commit.Committer, commit.Message))
	}
	return parent
}

// Past returns a source's past, with its reads.
func (a *Archive) Past(id string) *history.Source {
	var entries []history.Entry
	for _, e := range a.History() {
		entries = append(entries, history.Entry{Events: must(e.Events("")), Reads: must(e.Reads(""))})
	}
	return history.Gather(entries).Of(id)
}
