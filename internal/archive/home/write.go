package home

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/record"
)

// Ref is a ref and the object that it is to hold; "" deletes it.
type Ref struct {
	Name   string
	Object record.Object
}

// Write moves refs from where the view has them, and notes that in the view. It fails with git.ErrStale where
// somebody else moved one first.
func (h *Home) Write(ctx context.Context, view View, refs ...Ref) error {
	if !h.IsRemote() { // deleting a branch that somebody is on would leave their work tree without a commit
		inUse := h.Checkout.CheckedOut()
		refs = slices.DeleteFunc(slices.Clone(refs), func(ref Ref) bool { return ref.Object == "" && slices.Contains(inUse, ref.Name) })
	}
	var updates []git.RefUpdate
	for _, ref := range refs {
		if old := view.Refs[ref.Name]; old != ref.Object {
			updates = append(updates, git.RefUpdate{Name: ref.Name, Old: old, New: ref.Object})
		}
	}
	var err error
	switch {
	case len(updates) == 0:
	case h.IsRemote():
		err = h.push(ctx, updates)
	default:
		err = h.Store.UpdateRefs(updates)
	}
	if err != nil {
		return err
	}
	for _, ref := range refs {
		if view.Refs[ref.Name] = ref.Object; ref.Object == "" {
			delete(view.Refs, ref.Name)
		}
	}
	return nil
}

// push tries once more after a failure that was not the server's own answer, unless only the answer was lost.
func (h *Home) push(ctx context.Context, updates []git.RefUpdate) error {
	err := h.remote.Push(ctx, updates)
	if _, answered := errors.AsType[*git.PushError](err); err == nil || answered {
		return err
	}
	listing, listErr := h.remote.List(ctx)
	if listErr != nil {
		return err
	}
	updates = slices.DeleteFunc(updates, func(u git.RefUpdate) bool { return listing.Refs[u.Name] == u.New })
	if len(updates) == 0 {
		return nil
	}
	return h.remote.Push(ctx, updates)
}

// maxRefusals bounds the search for the refs that a server objects to. Past it, the objection is to all of them.
const maxRefusals = 60

// WriteEach is Write for refs that do not depend on each other. Where the server refuses the push, it halves the
// batch until all but the offending refs are in, and returns those with what the server said.
func (h *Home) WriteEach(ctx context.Context, view View, refs []Ref) (map[string]string, error) {
	refused, refusals := map[string]string{}, 0
	for batches := [][]Ref{refs}; len(batches) > 0; {
		batch := batches[0]
		batches = batches[1:]
		err := h.Write(ctx, view, batch...)
		push, isRefusal := errors.AsType[*git.PushError](err)
		switch {
		case err == nil:
		case !isRefusal || push.Stale || refusals == maxRefusals:
			return refused, err
		case len(batch) == 1:
			refused[batch[0].Name] = push.Error()
		default:
			refusals++
			batches = append(batches, batch[:len(batch)/2], batch[len(batch)/2:])
		}
	}
	return refused, nil
}

// WriteLedger moves the ledger and its witness to a commit.
func (h *Home) WriteLedger(ctx context.Context, view View, commit record.Object) error {
	if err := h.Write(ctx, view, Ref{ledgerRef, commit}, Ref{witnessRef, commit}); err != nil {
		return fmt.Errorf("write the ledger: %w", err)
	}
	return h.trust(commit)
}

// Advance moves the default branch to a person's commit. At a local home the work tree follows.
func (h *Home) Advance(ctx context.Context, view View, commit record.Object) error {
	if h.IsRemote() {
		return h.Write(ctx, view, Ref{record.BranchPrefix + view.Branch, commit})
	}
	return h.Checkout.Advance(view.Branch, view.Main.ID, commit)
}
