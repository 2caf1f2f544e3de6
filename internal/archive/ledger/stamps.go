package ledger

import (
	"fmt"
	"strings"

	"fineprint.example/fineprint/internal/archive/git"
)

// An entry's stamps folder holds the tokens obtained while it was written, and the seals that still wait for one.
const (
	tokenSuffix   = ".tsr"
	waitingSuffix = ".waiting"
)

// catchUp is how many overdue tokens one entry asks for.
const catchUp = 25

func stampPath(entry int, suffix string) string {
	return fmt.Sprintf("%s/%08d%s", stampsDir, entry, suffix)
}

// stamp asks for the new seal's token and for those that are overdue, and drops the tokens of the entry before.
func (l *Ledger) stamp(w *writer, entry int, seal []byte, ask func([]byte) []byte) error {
	if ask != nil {
		if token := ask(seal); token != nil {
			w.put(stampPath(entry, tokenSuffix), token)
		} else {
			w.put(stampPath(entry, waitingSuffix), seal)
		}
	}
	before, err := l.stampFiles()
	asked := 0
	for _, file := range before {
		name, waiting := strings.CutSuffix(stampsDir+"/"+file.Name, waitingSuffix)
		if !waiting {
			w.edit(git.Edit{Path: name})
			continue
		}
		if asked++; ask == nil || asked > catchUp {
			continue
		}
		overdue, err := l.store.Blob(file.ID)
		if err != nil {
			return err
		}
		if token := ask(overdue); token != nil {
			w.edit(git.Edit{Path: name + waitingSuffix})
			w.put(name+tokenSuffix, token)
		}
	}
	return err
}

func (l *Ledger) stampFiles() ([]git.Entry, error) {
	dir, _, err := l.store.Lookup(l.tip.Commit.Tree, stampsDir)
	if err != nil {
		return nil, err
	}
	return l.store.Tree(dir.ID)
}

// Token returns the time-stamp token of the first entry of h, looking for it in the later ones while it is overdue.
// It returns nil, and whether the token is still waited for, where there is none.
func (h History) Token() (token []byte, waiting bool, err error) {
	entry := h[0].Seal.Entry
	for _, e := range h {
		if token, err := e.file(stampPath(entry, tokenSuffix)); token != nil || err != nil {
			return token, false, err
		}
		if seal, err := e.file(stampPath(entry, waitingSuffix)); seal == nil || err != nil {
			return nil, false, err
		}
	}
	return nil, true, nil
}
