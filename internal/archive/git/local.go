package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// localPeer is a repository on this machine.
type localPeer struct{ path string }

// open tries the same spellings as git. The Checkout is nil for a bare repository.
func (l localPeer) open() (*Store, *Checkout, error) {
	for _, dir := range []string{l.path, l.path + ".git"} {
		if filepath.Base(dir) == ".git" {
			dir = filepath.Dir(dir)
		}
		if hasDotGit(dir) {
			c, err := openCheckout(dir, Options{})
			if err != nil {
				return nil, nil, err
			}
			return c.Store, c, nil
		}
		if isGitDir(dir) {
			s, err := openStore(dir, Options{})
			return s, nil, err
		}
	}
	return nil, nil, errors.New("there is no repository at that path")
}

// use lends the repository, and its refs as they are now.
func (l localPeer) use(ctx context.Context, fn func(*Store, *Checkout, *advertisement) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s, c, err := l.open()
	if err != nil {
		return err
	}
	defer s.Close()
	ad := &advertisement{}
	if ad.Refs, err = s.Refs(); err != nil {
		return err
	}
	if head := headBranch(s.dir); ad.Refs[branchPrefix+head] != "" {
		ad.Head = head
	}
	return fn(s, c, ad)
}

func (l localPeer) list(ctx context.Context) (ad *advertisement, err error) {
	err = l.use(ctx, func(_ *Store, _ *Checkout, now *advertisement) error {
		ad = now
		return nil
	})
	return ad, err
}

func (l localPeer) fetch(ctx context.Context, into *Store, _ *advertisement, makePlan func(*advertisement) (fetchPlan, error)) error {
	return l.use(ctx, func(from *Store, _ *Checkout, ad *advertisement) error {
		plan, err := makePlan(ad)
		if err != nil {
			return err
		}
		w, err := into.newPackWriter()
		if err != nil {
			return err
		}
		defer w.discard()
		p := &packer{from: from, pack: w, theirs: func(h hash) bool { return !into.partial && into.durable(h) }}
		err = walkHistory(plan.want, plan.depth, func(h hash) ([]hash, error) {
			if len(plan.shallow) == 0 && p.theirs(h) {
				return nil, nil
			}
			parents, err := from.parents(h)
			if err != nil && !slices.Contains(plan.want, h) {
				return nil, unlessMissing(err)
			}
			return parents, errors.Join(err, ctx.Err(), p.add(h, hash{}))
		})
		if err != nil {
			return err
		}
		pack, err := p.finish()
		if err != nil {
			return err
		}
		return into.receive(pack, true)
	})
}

func (l localPeer) push(ctx context.Context, makePlan func(*advertisement) (pushPlan, error)) error {
	return l.use(ctx, func(to *Store, c *Checkout, ad *advertisement) error {
		plan, err := makePlan(ad)
		if err != nil {
			return err
		}
		if c != nil {
			for _, w := range c.workTrees() {
				branch := branchPrefix + headBranch(w.gitDir)
				if slices.ContainsFunc(plan.updates, func(u RefUpdate) bool { return u.Name == branch }) {
					return refuseAll(plan.updates, fmt.Sprintf("%s is checked out in %s", strings.TrimPrefix(branch, branchPrefix), w.root))
				}
			}
		}
		if plan.pack != nil {
			err = to.receive(plan.pack, false)
		}
		if err == nil {
			err = to.UpdateRefs(plan.updates)
		}
		if err != nil {
			refused := refuseAll(plan.updates, err.Error())
			refused.Stale = errors.Is(err, ErrStale)
			return refused
		}
		_ = to.Compact() // the push is done, whatever becomes of this
		return nil
	})
}
