package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/markdown"
	"fineprint.example/fineprint/internal/view/metrics"
	"fineprint.example/fineprint/internal/view/words"
)

// Addition is what an entry holds besides the ledger's states.
type Addition struct {
	At     time.Time
	Events []record.Event
	Reads  []record.ReadEntry
	// Status is called for the rendered files, unless the entry leaves every source as it was.
	Status func() record.Status
	Links  record.Links
	// Stamp, if set, returns a time-stamp token for a seal, or nil when there is none to be had now.
	Stamp func(seal []byte) []byte
}

// Append writes the next entry to the store and makes it the tip. The caller moves the branch.
func (l *Ledger) Append(add Addition) (record.Object, error) {
	seal := Seal{Entry: l.tip.Seal.Entry + 1, At: add.At, Status: l.tip.Seal.Status, Stamp: add.Stamp != nil}
	if l.Tip() != "" {
		seal.Previous = record.Sum(l.tip.SealBytes)
	}
	if seal.At.Before(l.tip.Seal.At) { // another machine's clock is ahead
		seal.At = l.tip.Seal.At
	}

	state, errState := encodeLines(l.States)
	archive, errArchive := json.MarshalIndent(l.Archive, "", " ")
	events, errEvents := encodeLines(add.Events)
	reads, errReads := encodeLines(add.Reads)
	if err := errors.Join(errState, errArchive, errEvents, errReads); err != nil {
		return "", err
	}
	w := writer{store: l.store}
	w.put(formatFile, []byte(strconv.Itoa(Format)+"\n"))
	w.put(archiveFile, archive)
	w.put(eventsFile, events)
	w.put(readsFile, reads)
	seal.Index, seal.Archive, seal.Events, seal.Reads = record.Sum(Index(state)), record.Sum(archive), record.Sum(events), record.Sum(reads)
	if seal.Index != l.tip.Seal.Index {
		w.put(stateFile, state)
		var err error
		if seal.Status, err = w.render(add.Status(), add.Links); err != nil {
			return "", err
		}
	}

	sealBytes, err := json.MarshalIndent(seal, "", " ")
	if err != nil {
		return "", err
	}
	sealBytes = append(sealBytes, '\n')
	w.put(sealFile, sealBytes)
	if err := errors.Join(l.stamp(&w, seal.Entry, sealBytes, add.Stamp), w.group.Wait()); err != nil {
		return "", err
	}

	observed := map[string]bool{}
	for _, e := range add.Events {
		if e.Type == record.EventObserved && !observed[e.Source] {
			observed[e.Source] = true
			w.edits = append(w.edits, snapshot.Place(ObservedDir, e.Source, l.State(e.Source).Observed)...)
		}
	}
	commit, err := snapshot.Commit(l.store, l.tip.Commit, w.edits, snapshot.Machine(seal.At), message(seal, add))
	if err != nil {
		return "", err
	}
	l.tip, err = Read(l.store, commit)
	return commit, err
}

// writer stores an entry's files side by side.
type writer struct {
	store *git.Store
	group errgroup.Group
	mu    sync.Mutex
	edits []git.Edit
}

func (w *writer) put(path string, data []byte) {
	w.group.Go(func() error {
		blob, err := w.store.PutBlob(data)
		w.edit(git.Edit{Path: path, ID: blob})
		return err
	})
}

func (w *writer) edit(e git.Edit) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.edits = append(w.edits, e)
}

// render writes the files that others read, and returns the sum of status.json.
func (w *writer) render(status record.Status, links record.Links) (string, error) {
	w.put(metricsFile, metrics.Text(status))
	w.put(boardFile, []byte(markdown.Board(status, links, 0)))
	// One source a line, so that a run's difference is small and can be read.
	sources, err := encodeLines(status.Sources)
	document := fmt.Appendf(nil, "{\"as_of\":%q,\"sources\":[\n%s\n]}\n",
		status.AsOf.Format(time.RFC3339), bytes.ReplaceAll(bytes.TrimSpace(sources), []byte("\n"), []byte(",\n")))
	w.put(statusFile, document)
	return record.Sum(document), err
}

// message holds counts alone: no watched text, and nothing that a user typed.
func message(seal Seal, add Addition) string {
	if len(add.Reads) == 0 {
		return fmt.Sprintf("Entry %d\n", seal.Entry)
	}
	var counts record.Counts
	for _, read := range add.Reads {
		counts.Add(read.Outcome)
	}
	return fmt.Sprintf("Entry %d: %s\n", seal.Entry, words.Headline(counts))
}
