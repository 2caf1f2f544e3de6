package home

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/record"
)

// Ref is a ref and the object that it is to hold; "" deletes it.
type Ref struct {
	Name   string
	Object record.Object
}

// step is the update of one real ref.
type step struct {
	git.RefUpdate
	serves  []Ref // what the caller asked for
	members []Ref // what a group holds afterwards
}

// plan returns the steps that move refs from where the view has them.
func (h *Home) plan(view View, refs []Ref) ([]step, error) {
	var inUse []string // deleting a branch that somebody is on would leave their work tree without a commit
	if !h.IsRemote() {
		inUse = h.Checkout.CheckedOut()
	}
	refs = slices.DeleteFunc(slices.Clone(refs), func(ref Ref) bool {
		return ref.Object == view.Refs[ref.Name] || ref.Object == "" && slices.Contains(inUse, ref.Name)
	})
	steps, err := h.leaveGroups(view, refs)
	if err != nil {
		return nil, err
	}
	var evidence []Ref
	for _, ref := range refs {
		old := view.Refs[ref.Name]
		if view.groups.of[ref.Name] != "" {
			old = ""
		}
		if old == "" && ref.Object != "" && strings.HasPrefix(ref.Name, record.EvidencePrefix) {
			evidence = append(evidence, ref)
		} else if old != ref.Object {
			steps = append(steps, step{git.RefUpdate{Name: ref.Name, Old: old, New: ref.Object}, []Ref{ref}, nil})
		}
	}
	more, err := h.addEvidence(view, evidence)
	return append(steps, more...), err
}

// take makes all the steps or none, in one try, and notes them in the view.
func (h *Home) take(ctx context.Context, view View, steps []step) (err error) {
	updates := make([]git.RefUpdate, len(steps))
	for i, s := range steps {
		updates[i] = s.RefUpdate
	}
	switch {
	case len(steps) == 0:
	case h.IsRemote():
		err = h.push(ctx, updates)
	default:
		err = h.Store.UpdateRefs(updates)
	}
	if err != nil {
		return err
	}
	for _, s := range steps {
		delete(view.groups.of, s.Name)
		if view.Refs[s.Name] = s.New; s.New == "" {
			delete(view.Refs, s.Name)
		}
		if strings.HasPrefix(s.Name, groupPrefix) {
			view.setGroup(s.Name, s.members)
		}
	}
	return nil
}

// Write moves a few refs together from where the view has them, and notes that in the view. It fails with
// git.ErrStale where somebody else moved one first.
func (h *Home) Write(ctx context.Context, view View, refs ...Ref) error {
	steps, err := h.plan(view, refs)
	if err != nil {
		return err
	}
	return h.persist(ctx, func() error { return h.take(ctx, view, steps) })
}

const (
	// maxBatch is the most refs in one push. GitHub breaks off a push of more.
	maxBatch = 100
	// regrowAfter is how many pushes in a row must succeed before a batch that had to shrink is doubled.
	regrowAfter = 4
	// maxRefused bounds the search for the refs that a server objects to. Past it, the objection is to all of them.
	maxRefused = 60
)

// WriteEach is Write for any number of refs that do not depend on each other. It returns those that origin keeps
// refusing, with what it said.
func (h *Home) WriteEach(ctx context.Context, view View, refs []Ref) (refused map[string]string, err error) {
	steps, err := h.plan(view, refs)
	if err != nil {
		return nil, err
	}
	if !h.IsRemote() {
		return nil, h.take(ctx, view, steps)
	}
	w := &batchWriter{Home: h, view: view, left: steps}
	if err = h.persist(ctx, func() error { return w.write(ctx) }); isRefusal(err) && w.tried {
		err = nil
	}
	return w.refused, err
}

// batchWriter pushes steps in batches. Any failure halves the batch: the server may take only so many refs or bytes,
// or object to one of them.
type batchWriter struct {
	*Home
	view    View
	left    []step
	refused map[string]string // in the last round
	tried   bool              // whether that came to each step
}

// write is one round. It leaves what is not written, and returns the last failure of a step on its own.
func (w *batchWriter) write(ctx context.Context) (failure error) {
	todo := w.left
	w.left, w.refused, w.tried = nil, map[string]string{}, false
	defer func() { w.left = append(w.left, todo...) }()
	for size, inARow := maxBatch, 0; len(todo) > 0; {
		batch := todo[:min(size, len(todo))]
		err := w.take(ctx, w.view, batch)
		if err == nil {
			if todo, inARow = todo[len(batch):], inARow+1; inARow%regrowAfter == 0 {
				size = min(2*size, maxBatch)
			}
			continue
		}
		size, inARow = max(len(batch)/2, 1), 0
		switch first := batch[0]; {
		case len(batch) > 1 && w.mayPass(err):
		case len(batch) > 1 || !isRefusal(err) || len(w.left) == maxRefused:
			return err
		case first.Old == "" && len(first.members) > 0: // a new group, of which one member may be at fault
			half := len(first.members) / 2
			left, errLeft := w.addEvidence(w.view, first.members[:half])
			right, errRight := w.addEvidence(w.view, first.members[half:])
			if err := errors.Join(errLeft, errRight); err != nil {
				return err
			}
			todo, size = slices.Concat(left, right, todo[1:]), max(len(left), 1)
		default:
			for _, ref := range first.serves {
				w.refused[ref.Name] = err.Error()
			}
			w.left, todo, failure = append(w.left, first), todo[1:], err
		}
	}
	w.tried = true
	return failure
}

// WriteLedger moves the ledger and its witness to a commit.
func (h *Home) WriteLedger(ctx context.Context, view View, commit record.Object) error {
	if err := h.Write(ctx, view, Ref{ledgerRef, commit}, Ref{witnessRef, commit}); err != nil {
		return fmt.Errorf("write the ledger: %w", err)
	}
	return h.remember(commit)
}

// Advance moves the default branch to a person's commit. At a local home the work tree follows.
func (h *Home) Advance(ctx context.Context, view View, commit record.Object) error {
	if h.IsRemote() {
		return h.Write(ctx, view, Ref{record.BranchPrefix + view.Branch, commit})
	}
	return h.Checkout.Advance(view.Branch, view.Main.ID, commit)
}
