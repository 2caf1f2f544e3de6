package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// fetchPlan is what to ask a remote for, and what to tell it.
type fetchPlan struct {
	want    []hash
	depth   int
	have    []hash // commits that are here, with their history as far as shallow
	shallow []hash
}

// Fetch brings in commits that the remote advertised, with their trees and at least depth commits of their history;
// depth 0 is all of it. It makes no request if they are here, and sets no ref. It flushes first.
//
// If the remote no longer offers a commit, the error is ErrStale: List again. A Checkout that has its whole history
// is never made shallow, whatever the depth.
func (r *Remote) Fetch(ctx context.Context, want []ID, depth int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failed("fetching from", r.fetch(ctx, want, max(depth, 0)))
}

func (r *Remote) fetch(ctx context.Context, want []ID, depth int) error {
	s := r.store
	if err := errors.Join(s.Flush(), s.refresh()); err != nil {
		return err
	}
	wanted := map[ID]bool{}
	var tips []hash
	for _, id := range want {
		h, err := parseID(id)
		if err != nil {
			return err
		}
		if id != "" && !wanted[id] {
			wanted[id], tips = true, append(tips, h)
		}
	}
	lacking, err := s.lacking(tips, depth)
	if err != nil || len(lacking) == 0 {
		return err
	}
	if r.latest == nil || len(r.latest.Refs) == 0 { // an empty repository does not say what its server can do
		if err := r.relist(ctx); err != nil {
			return err
		}
	}
	plan, err := r.planFetch(lacking, depth, wanted)
	if err != nil {
		return err
	}
	if err := r.peer.fetch(ctx, r.latest, plan, s); err != nil {
		if !errors.Is(err, ErrSilent) && r.relist(ctx) == nil && !r.latest.offers(lacking) {
			return fmt.Errorf("%w (%w)", ErrStale, err)
		}
		return err
	}
	if lacking, err = s.lacking(lacking, depth); err != nil {
		return err
	} else if len(lacking) > 0 {
		return fmt.Errorf("the remote did not send the history of %s; it may be shallow itself: %w", lacking[0], ErrMissing)
	}
	return r.remember(r.latest.Refs, wanted)
}

func (a *advertisement) offers(want []hash) bool {
	tips := make(map[ID]bool, len(a.Refs))
	for _, id := range a.Refs {
		tips[id] = true
	}
	return !slices.ContainsFunc(want, func(h hash) bool { return !tips[idOf(h)] })
}

// lacking returns the tips that have a gap within depth.
func (s *Store) lacking(tips []hash, depth int) ([]hash, error) {
	if !exists(s.path("shallow")) {
		depth = 1 // a commit implies its history
	}
	var lacking []hash
	whole := map[hash]bool{} // commits known to have all their history
	for _, tip := range tips {
		var visited []hash
		err := walkHistory([]hash{tip}, depth, func(h hash) ([]hash, error) {
			if whole[h] {
				return nil, nil
			}
			if !s.durable(h) {
				return nil, ErrMissing
			}
			visited = append(visited, h)
			return s.parents(h)
		})
		switch {
		case errors.Is(err, ErrMissing):
			lacking = append(lacking, tip)
		case err != nil:
			return nil, err
		case depth == 0:
			for _, h := range visited {
				whole[h] = true
			}
		}
	}
	return lacking, nil
}

// planFetch looks at the shallow file last: another process adds a commit there before it adds it to the store.
func (r *Remote) planFetch(want []hash, depth int, wanted map[ID]bool) (_ fetchPlan, err error) {
	s, plan := r.store, fetchPlan{want: want, depth: depth}
	if !s.partial {
		if plan.have, err = r.haves(wanted); err != nil {
			return plan, err
		}
	}
	listed, err := s.readShallow()
	if err != nil {
		return plan, err
	}
	if !s.private && len(listed) == 0 {
		plan.depth = 0
	}
	plan.shallow, err = s.boundary(listed)
	return plan, err
}

// haves returns the commits that most likely share content with the wanted ones: the earlier values of the same refs,
// then a bounded number of other tips. They go in one request, which needs no rounds of negotiation.
func (r *Remote) haves(wanted map[ID]bool) ([]hash, error) {
	const perKind = 128
	seen, errSeen := r.seen()
	local, errLocal := r.store.Refs()
	if err := errors.Join(errSeen, errLocal); err != nil {
		return nil, err
	}
	var haves []hash
	tried := map[ID]bool{}
	offer := func(id ID) {
		if id != "" && !tried[id] && r.store.durable(hashOf(id)) {
			haves = append(haves, hashOf(id))
		}
		tried[id] = true
	}
	for name, id := range r.latest.Refs {
		if wanted[id] {
			offer(id)
			offer(seen[name])
			offer(local[name])
		}
	}
	for _, refs := range []map[string]ID{seen, local, r.latest.Refs} {
		names := mainRefsFirst(refs)
		for _, name := range names[:min(len(names), perKind)] {
			offer(refs[name])
		}
	}
	return haves, nil
}
