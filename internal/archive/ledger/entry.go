package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/record"
)

// Entry is one commit of the ledger. Its files are read when asked for.
type Entry struct {
	Commit    git.Commit
	Format    int
	Seal      Seal
	SealBytes []byte

	store *git.Store
}

// Read returns the entry in a commit.
func Read(store *git.Store, commit record.Object) (Entry, error) {
	c, err := store.Commit(commit)
	if err != nil {
		return Entry{}, err
	}
	e := Entry{Commit: c, store: store}
	format, err := e.File(formatFile)
	if err == nil {
		e.Format, err = checkFormat(format)
	}
	if err == nil {
		e.SealBytes, err = e.File(sealFile)
	}
	if err == nil && json.Unmarshal(e.SealBytes, &e.Seal) != nil {
		err = fmt.Errorf("ledger commit %.12s has no valid %s", commit, sealFile)
	}
	return e, err
}

// File returns a file of the entry, or nothing where there is none.
func (e Entry) File(path string) ([]byte, error) {
	entry, found, err := e.store.Lookup(e.Commit.Tree, path)
	if err != nil || !found {
		return nil, err
	}
	return e.store.Blob(entry.ID)
}

// lines decodes a file of JSON lines: all of them, or those whose field names the source id.
func lines[T any](e Entry, path, field, id string) ([]T, error) {
	data, err := e.File(path)
	if err != nil {
		return nil, err
	}
	if id != "" {
		data = linesWith(data, field, id)
	}
	values, err := decodeLines[T](data)
	if err != nil {
		return nil, fmt.Errorf("ledger entry %d: %s: %w", e.Seal.Entry, path, err)
	}
	return values, nil
}

// Events returns what happened to a source in this entry, or to all for the empty id.
func (e Entry) Events(id string) ([]record.Event, error) {
	return lines[record.Event](e, eventsFile, "source", id)
}

// Reads returns the reads of a source in this entry, or of all for the empty id.
func (e Entry) Reads(id string) ([]record.ReadEntry, error) {
	return lines[record.ReadEntry](e, readsFile, "source", id)
}

// States returns every source as it stood after this entry.
func (e Entry) States() ([]*record.State, error) { return lines[*record.State](e, stateFile, "", "") }

// Record returns a source's line of the state file with its state, and the Index that ties it to the seal. The
// state is nil where the entry does not know the source.
func (e Entry) Record(id string) (state *record.State, line, index []byte, err error) {
	data, err := e.File(stateFile)
	if err != nil {
		return nil, nil, nil, err
	}
	for line := range bytes.Lines(linesWith(data, "id", id)) { // a claim of another source may have this id too
		var s record.State
		if err := json.Unmarshal(line, &s); err != nil || s.ID == id {
			return &s, line, Index(data), err
		}
	}
	return nil, nil, nil, nil
}

// History is the whole ledger, oldest entry first.
type History []Entry

// Commits returns every commit of the ledger, oldest first.
func Commits(store *git.Store, tip record.Object) ([]Entry, error) {
	var entries []Entry
	for commit := tip; commit != ""; {
		e, err := Read(store, commit)
		if err != nil {
			return nil, err
		}
		entries, commit = append(entries, e), ""
		if len(e.Commit.Parents) > 0 {
			commit = e.Commit.Parents[0]
		}
	}
	slices.Reverse(entries)
	return entries, nil
}

// ReadHistory returns the entries up to a commit. A commit that repeats the seal before it is a person's, and no entry.
func ReadHistory(store *git.Store, tip record.Object) (History, error) {
	entries, err := Commits(store, tip)
	return slices.CompactFunc(entries, func(a, b Entry) bool { return bytes.Equal(a.SealBytes, b.SealBytes) }), err
}

// Until returns the entries that were written by a time. One that a later entry follows was written before it,
// whatever its own clock said.
func (h History) Until(at time.Time) History {
	for len(h) > 0 && h[len(h)-1].Seal.At.After(at) {
		h = h[:len(h)-1]
	}
	return h
}

// Events returns all that happened to a source, or to all for the empty id, in the order that it was recorded.
func (h History) Events(id string) ([]record.Event, error) {
	return collect(h, func(e Entry) ([]record.Event, error) { return e.Events(id) })
}

func collect[T any](h History, of func(Entry) ([]T, error)) ([]T, error) {
	each := make([][]T, len(h))
	err := inParts(len(h), func(_, from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			each[i], err = of(h[i])
		}
		return err
	})
	return slices.Concat(each...), err
}
