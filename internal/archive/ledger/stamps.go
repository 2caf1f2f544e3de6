package ledger

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fineprint.example/fineprint/internal/archive/git"
)

// An entry's stamps folder holds the token for its seal, or else a mark that it waits for a later entry's. Each seal
// holds the hash of the one before, so one token dates them all. In format 1 the folder may also hold tokens that came
// late for earlier entries.
const (
	tokenSuffix   = ".tsr"
	waitingSuffix = ".waiting"
)

func stampPath(entry int, suffix string) string {
	return fmt.Sprintf("%s/%08d%s", stampsDir, entry, suffix)
}

// stamp replaces the stamps folder of the entry before with the new one's.
func (l *Ledger) stamp(w *writer, seal Seal, sealBytes []byte, ask func([]byte) []byte) error {
	before, err := l.tip.stampFiles(l.store)
	for _, file := range before {
		w.edit(git.Edit{Path: stampsDir + "/" + file.Name})
	}
	if !seal.Stamp {
		return err
	}
	if token := ask(sealBytes); token != nil {
		w.put(stampPath(seal.Entry, tokenSuffix), token)
	} else {
		w.put(stampPath(seal.Entry, waitingSuffix), nil)
	}
	return err
}

func (e Entry) stampFiles(store *git.Store) ([]git.Entry, error) {
	dir, _, err := store.Lookup(e.Commit.Tree, stampsDir)
	if err != nil {
		return nil, err
	}
	return store.Tree(dir.ID)
}

// Tokens returns the time-stamp tokens that an entry holds, by the number of the entry whose seal each signs, and
// whether the entry says that it waits for one. An entry with Seal.Stamp has its own token or waits.
func (e Entry) Tokens() (tokens map[int][]byte, waits bool, err error) {
	files, err := e.stampFiles(e.store)
	tokens = map[int][]byte{}
	for _, file := range files {
		waits = waits || stampsDir+"/"+file.Name == stampPath(e.Seal.Entry, waitingSuffix)
		if entry, errName := strconv.Atoi(strings.TrimSuffix(file.Name, tokenSuffix)); errName == nil && err == nil {
			tokens[entry], err = e.store.Blob(file.ID)
		}
	}
	return tokens, waits, err
}

// Covering returns the earliest token that dates the first entry of h, and the index in h of the entry whose seal it
// signs. The token is nil where there is none yet.
func (h History) Covering() (token []byte, signed int, err error) {
	for _, e := range h {
		tokens, _, err := e.Tokens()
		if err != nil {
			return nil, 0, err
		}
		for _, entry := range slices.Sorted(maps.Keys(tokens)) {
			if i := entry - h[0].Seal.Entry; i >= 0 && i < len(h) {
				return tokens[entry], i, nil
			}
		}
	}
	return nil, 0, nil
}
