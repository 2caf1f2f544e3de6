package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// localPeer is a repository on this machine. go-git would need the git program for it, or ignore a ref's old value.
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

func (l localPeer) list(ctx context.Context, _ bool) (*advertisement, error) {
	s, _, err := l.open()
	if err != nil {
		return nil, err
	}
	defer s.Close()
	ad := &advertisement{}
	ad.Refs, err = s.Refs()
	if head := headBranch(s.dir); ad.Refs[branchPrefix+head] != "" {
		ad.Head = head
	}
	return ad, cmp.Or(err, ctx.Err())
}

func (l localPeer) fetch(ctx context.Context, _ *advertisement, plan fetchPlan, into *Store) error {
	from, _, err := l.open()
	if err != nil {
		return err
	}
	defer from.Close()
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
		return parents, cmp.Or(err, ctx.Err(), p.addCommit(h, hash{}))
	})
	if err == nil {
		_, err = w.seal()
	}
	if err != nil {
		return err
	}
	return into.receive(w.bytes(), true)
}

func (l localPeer) push(_ context.Context, _ *advertisement, updates []RefUpdate, pack *io.SectionReader) error {
	to, c, err := l.open()
	if err != nil {
		return err
	}
	defer to.Close()
	for _, u := range updates {
		if c != nil && slices.Contains(c.CheckedOut(), u.Name) {
			return refuseAll(updates, fmt.Sprintf("%s is checked out in %s", strings.TrimPrefix(u.Name, branchPrefix), c.Root))
		}
	}
	if pack != nil {
		err = to.receive(pack, false)
	}
	if err == nil {
		err = to.UpdateRefs(updates)
	}
	if err != nil {
		refused := refuseAll(updates, err.Error())
		refused.Stale = errors.Is(err, ErrStale)
		return refused
	}
	_ = to.Compact() // the push is done, whatever becomes of this
	return nil
}
