package git

import (
	"errors"
	"slices"
	"strings"
)

// seenPrefix holds a private store's record of what it last exchanged with each remote. The record tells a later
// process what both sides have, and keeps git gc from pruning it.
const seenPrefix = "refs/git/"

// seenRoot stands for "refs" in the names of one remote's record.
func (r *Remote) seenRoot() string { return seenPrefix + string(BlobID([]byte(r.name))[:8]) }

// seen returns that record, by the remote's names.
func (r *Remote) seen() (map[string]ID, error) {
	refs, err := r.store.allRefs()
	seen, root := map[string]ID{}, r.seenRoot()
	for name, id := range refs {
		if rest, ok := strings.CutPrefix(name, root); ok {
			seen["refs"+rest] = id
		}
	}
	return seen, err
}

// remember records those of the remote's refs that point at the ids, and forgets the ones that are gone. The record
// only saves traffic, so it gives way to another process that is at it.
func (r *Remote) remember(refs map[string]ID, ids map[ID]bool) error {
	if !r.store.private {
		return nil
	}
	seen, err := r.seen()
	if err != nil {
		return err
	}
	var updates []RefUpdate
	set := func(name string, id ID) {
		updates = append(updates, RefUpdate{r.seenRoot() + strings.TrimPrefix(name, "refs"), seen[name], id})
	}
	for name, id := range refs {
		if ids[id] && seen[name] != id && r.store.Has(id) {
			set(name, id)
		}
	}
	for name := range seen {
		if refs[name] == "" {
			set(name, "")
		}
	}
	if err := r.store.UpdateRefs(updates); !errors.Is(err, ErrStale) && !errors.Is(err, errLocked) {
		return err
	}
	return nil
}

// mainRefsFirst returns the names with branches first, and the less nested before the more: those are the refs that
// others are built on.
func mainRefsFirst(refs map[string]ID) []string {
	const ranks = 8
	var byRank [ranks][]string
	for name := range refs {
		rank := strings.Count(name, "/")
		if !strings.HasPrefix(name, branchPrefix) {
			rank = ranks
		}
		byRank[min(rank, ranks-1)] = append(byRank[min(rank, ranks-1)], name)
	}
	return slices.Concat(byRank[:]...)
}
