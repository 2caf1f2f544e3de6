package home

import (
	"context"
	"errors"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
)

// maxAdded is how far below a branch's tip the run's own commit is looked for.
const maxAdded = 64

// PeoplesWork returns, for each of these refs of a run whose deletion would lose what a person committed to it, who
// that was. Merging the default branch into one is no such work, nor is what the default branch holds by now.
// Refs that are not branches are passed over.
func (h *Home) PeoplesWork(ctx context.Context, view View, refs []string) (map[string]string, error) {
	refs = slices.DeleteFunc(slices.Clone(refs), func(name string) bool {
		return !strings.HasPrefix(name, record.BranchPrefix) || view.Refs[name] == ""
	})
	tips := make([]record.Object, len(refs))
	for i, name := range refs {
		tips[i] = view.Refs[name]
	}
	if err := h.Fetch(ctx, 1, tips...); err != nil {
		return nil, err
	}
	people := map[string]string{}
	for i, name := range refs {
		tip, err := h.Store.Commit(tips[i])
		if err != nil {
			return nil, err
		}
		if snapshot.IsMachine(tip.Author) && snapshot.IsMachine(tip.Committer) {
			continue
		}
		switch lost, err := h.holdsMore(ctx, view, tip); {
		case err != nil:
			return nil, err
		case lost && snapshot.IsMachine(tip.Author): // amended
			people[name] = tip.Committer.Name
		case lost:
			people[name] = tip.Author.Name
		}
	}
	return people, nil
}

// holdsMore reports whether a branch changes a file in a way that neither the run nor the default branch did.
func (h *Home) holdsMore(ctx context.Context, view View, tip git.Commit) (bool, error) {
	if err := h.Fetch(ctx, maxAdded+2, tip.ID); err != nil {
		return false, err
	}
	proposal, merged := tip, map[record.Object]bool{}
	for added := 0; !snapshot.IsMachine(proposal.Author); added++ {
		if added == maxAdded || len(proposal.Parents) == 0 {
			return true, nil
		}
		for _, parent := range proposal.Parents[1:] {
			merged[parent] = true
		}
		var err error
		if proposal, err = h.Store.Commit(proposal.Parents[0]); err != nil {
			return true, unlessMissing(err)
		}
	}
	if len(proposal.Parents) == 0 {
		return true, nil
	}
	base, err := h.Store.Commit(proposal.Parents[0])
	if err != nil {
		return true, unlessMissing(err)
	}
	onMain, err := h.Since(ctx, view.Main.ID, base.ID)
	if err != nil {
		return false, err
	}
	// The default branch as it is, and as it was when it was merged into this one.
	known := []record.Object{view.Main.Tree}
	for _, c := range onMain {
		if c.ID == tip.ID || slices.Contains(c.Parents, tip.ID) {
			return false, nil
		}
		if merged[c.ID] {
			known = append(known, c.Tree)
		}
	}
	changes, err := h.Store.DiffTrees(base.Tree, tip.Tree)
	if err != nil {
		return false, err
	}
	for _, change := range changes {
		trees := known
		if strings.HasPrefix(change.Path, snapshot.Dir+"/") {
			trees = append(slices.Clip(known), proposal.Tree)
		}
		if !slices.ContainsFunc(trees, func(tree record.Object) bool {
			entry, _, err := h.Store.Lookup(tree, change.Path)
			return err == nil && entry.ID == change.New
		}) {
			return true, nil
		}
	}
	return false, nil
}

func unlessMissing(err error) error {
	if errors.Is(err, git.ErrMissing) {
		return nil
	}
	return err
}
