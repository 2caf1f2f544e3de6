package ledger

import (
	"bytes"
	"errors"
	"fmt"

	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
)

// Verify checks the chain of seals through the given Commits, each file against its seal, and each observed text
// against its record. It returns one sentence for each piece of damage.
func Verify(commits []Entry) ([]string, error) {
	each := make([][]string, len(commits))
	err := inParts(len(commits), func(_, from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			var before Entry
			if i > 0 {
				before = commits[i-1]
			}
			each[i], err = commits[i].verify(before)
		}
		return err
	})
	var damage []string
	for _, found := range each {
		damage = append(damage, found...)
	}
	return damage, err
}

func (e Entry) verify(before Entry) (damage []string, err error) {
	damaged := func(format string, args ...any) {
		damage = append(damage, fmt.Sprintf("ledger entry %d (commit %.12s): ", e.Seal.Entry, e.Commit.ID)+fmt.Sprintf(format, args...))
	}
	repeated := bytes.Equal(e.SealBytes, before.SealBytes)
	switch {
	case repeated:
	case e.Seal.Entry != before.Seal.Entry+1:
		damaged("it follows entry %d, so a record was dropped or moved", before.Seal.Entry)
	case e.Seal.Entry > 1 && e.Seal.Previous != record.Sum(before.SealBytes):
		damaged("the entry before it was edited and sealed again")
	case !e.Commit.Committer.When.Equal(e.Seal.At):
		damaged("its commit has another date than its seal")
	}

	_, err = e.sealed()
	if edited, ok := errors.AsType[*EditedError](err); ok {
		return append(damage, edited.Error()), nil
	}
	status, statusErr := e.file(statusFile)
	events, eventsErr := e.Events("")
	moved, movedErr := snapshot.Moved(e.store, ObservedDir, before.Commit.Tree, e.Commit.Tree)
	if err := errors.Join(err, statusErr, eventsErr, movedErr); err != nil {
		return nil, err
	}
	if record.Sum(status) != e.Seal.Status {
		damaged("%s was edited after it was sealed", statusFile)
	}

	versions := map[string]record.Version{}
	for _, id := range moved {
		versions[id] = "" // no text has this version, so a move that no event explains is damage
	}
	for _, event := range events {
		if event.Type == record.EventObserved && !repeated {
			versions[event.Source] = event.Version
		}
	}
	for id, version := range versions {
		object, err := snapshot.FindText(e.store, e.Commit.Tree, ObservedDir, id)
		if err != nil {
			return nil, err
		}
		text, err := snapshot.LoadText(e.store, object)
		if err != nil {
			return nil, err
		}
		if text.Version() != version {
			damaged("the observed text of %s is not the one that was recorded", id)
		}
	}
	return damage, nil
}
