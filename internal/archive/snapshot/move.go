package snapshot

import (
	"fmt"
	"strings"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/escape"
)

// Move gives a source a new id.
type Move struct{ From, To string }

// Rename returns the commit on base that moves each source's snapshot to its new id, byte for byte, and makes the
// other edits, such as moving its file. It overwrites no snapshot that stays.
func Rename(store *git.Store, base git.Commit, moves []Move, others []git.Edit, by git.Signature) (record.Object, error) {
	var removals, additions []git.Edit
	var list strings.Builder
	leaves := map[string]bool{}
	for _, move := range moves {
		leaves[move.From] = true
	}
	for _, move := range moves {
		taken, err := FindText(store, base.Tree, Dir, move.To)
		if err != nil {
			return "", err
		}
		if taken != "" && !leaves[move.To] {
			return "", fmt.Errorf("%s has a snapshot already; remove it from %s/ first, or choose another id", move.To, Dir)
		}
		to := paths(move.To)
		for i, path := range paths(move.From) {
			entry, found, err := store.Lookup(base.Tree, path)
			if err != nil {
				return "", err
			}
			if found {
				removals = append(removals, git.Edit{Path: path})
				additions = append(additions, git.Edit{Path: to[i], ID: entry.ID, Dir: entry.Dir})
			}
		}
		fmt.Fprintf(&list, "%s to %s\n", escape.Inert(move.From), escape.Inert(move.To))
	}
	message := "Rename " + list.String()
	if len(moves) > 1 {
		message = fmt.Sprintf("Rename %d sources\n\n%s", len(moves), &list)
	}
	return Commit(store, base, append(append(removals, additions...), others...), by, message)
}

// paths returns every place at which a source's snapshot may have something.
func paths(id string) [3]string {
	return [3]string{Dir + "/" + record.TextPath(id, false), Dir + "/" + record.TextPath(id, true), provenancePath(id)}
}
