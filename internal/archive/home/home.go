// Package home finds where an archive lives, in the local repository or at origin, and gives both one face: Sync
// returns the refs and makes their tips readable, and Write moves refs by compare-and-swap.
//
// For a remote home, objects are fetched into a store of our own below the Git directory, so it does not matter
// whether the checkout is shallow, sparse or stale.
package home

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/record"
)

const (
	ledgerRef   = record.BranchPrefix + record.LedgerBranch
	trackingRef = "refs/remotes/origin/" + record.LedgerBranch
	// witnessRef moves with the ledger. Tools that delete or force-push branches leave it alone, so it shows when
	// that happened, and it holds what was lost.
	witnessRef = "refs/fineprint/witness"
)

// probeTimeout bounds the question to origin, asked only while a checkout shows no sign of either home.
const probeTimeout = 15 * time.Second

// Options say how to open a home.
type Options struct {
	// Publish makes origin the home, moving a local ledger there.
	Publish bool
	// ReadOnly promises that nothing is written, so that there is no need to wait for a run.
	ReadOnly bool
	// Waiting is called when another run on this machine has to finish first.
	Waiting func()

	// Sleep pauses between tries of a request to origin. The default really waits.
	Sleep func(context.Context, time.Duration) error

	Token func(origin string) string
	HTTP  *http.Client
	Store git.Options
}

// Home is an open archive.
type Home struct {
	Checkout *git.Checkout
	// Store holds the home's objects: the checkout's own, or those fetched from origin.
	Store *git.Store
	// HTTP reaches origin's host as git would: through http.proxy, and trusting http.sslCAInfo.
	HTTP *http.Client

	remote  *git.Remote // nil at a local home
	dir     string      // for our own files
	locked  bool
	closers []func() error
}

// Open finds the home of the archive around dir. Unless ReadOnly, it holds the machine's lock until Close.
func Open(ctx context.Context, dir string, o Options) (_ *Home, err error) {
	checkout, err := git.Discover(dir, o.Store)
	if err != nil {
		return nil, err
	}
	h := &Home{Checkout: checkout, Store: checkout.Store, HTTP: o.HTTP, dir: filepath.Join(checkout.GitDir, "fineprint")}
	h.closers = append(h.closers, checkout.Store.Close)
	defer func() {
		if err != nil {
			err = errors.Join(err, h.Close())
		}
	}()
	if !o.ReadOnly {
		if err := h.lock(ctx, o.Waiting); err != nil {
			return nil, err
		}
	}
	return h, h.settle(ctx, o)
}

// settle decides between the two homes.
func (h *Home) settle(ctx context.Context, o Options) error {
	if h.Checkout.Origin() == "" {
		if o.Publish {
			return errors.New("this repository has no remote named origin to publish to; add one with git remote add")
		}
		return nil
	}
	refs, err := h.Store.Refs()
	if err != nil {
		return err
	}
	published := h.remembered() != ""
	switch own := refs[witnessRef] != "" || refs[ledgerRef] != "" && refs[trackingRef] == ""; {
	case own && !published && o.Publish:
		return h.move(ctx, o)
	case own && !published:
		return nil
	case published || o.Publish || refs[trackingRef] != "" || h.originHasLedger(ctx, o):
		return h.connect(o)
	}
	return nil
}

// originHasLedger takes no answer for "no". That loses nothing: a ledger begun here by mistake cannot be published
// over origin's, and none is begun where there are snapshots.
func (h *Home) originHasLedger(ctx context.Context, o Options) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	remote, err := h.origin(h.Store, o)
	if err != nil {
		return false
	}
	listing, err := remote.List(ctx)
	return err == nil && (listing.Refs[ledgerRef] != "" || listing.Refs[witnessRef] != "")
}

func (h *Home) origin(store *git.Store, o Options) (*git.Remote, error) {
	url := h.Checkout.Origin()
	return git.NewRemote(store, url, git.RemoteOptions{Token: o.Token(url), HTTP: o.HTTP})
}

// connect makes origin the home. A reader that finds a run at work fetches into a store of its own.
func (h *Home) connect(o Options) error {
	storeDir := filepath.Join(h.dir, "store")
	if o.ReadOnly && !h.tryLock() {
		scratch, err := os.MkdirTemp("", "fineprint-store-")
		if err != nil {
			return err
		}
		storeDir, h.closers = scratch, append(h.closers, func() error { return os.RemoveAll(scratch) })
	}
	store, err := git.OpenBare(storeDir, o.Store)
	if err != nil {
		return err
	}
	h.Store, h.closers = store, append(h.closers, store.Close)
	h.remote, err = h.origin(store, o)
	return err
}

// IsRemote reports whether the home is origin.
func (h *Home) IsRemote() bool { return h.remote != nil }

// Close releases the store and the lock.
func (h *Home) Close() error {
	var errs []error
	for _, closer := range slices.Backward(h.closers) {
		errs = append(errs, closer())
	}
	h.closers = nil
	return errors.Join(errs...)
}

// View is the home's refs at one moment.
type View struct {
	Refs   map[string]record.Object
	Branch string     // the default branch
	Main   git.Commit // its tip
	// OffBranch is set at a local home whose work tree is not on the default branch. A source that seems to be gone
	// may then only be out of sight, so nothing may be removed or pruned.
	OffBranch bool
}

// Ledger returns the ledger's tip, or "".
func (v View) Ledger() record.Object { return v.Refs[ledgerRef] }

// Sync returns the home's refs, with the tips of the default branch and of the ledger readable.
func (h *Home) Sync(ctx context.Context) (View, error) {
	const tries = 5 // a tip may move between the listing and the fetch
	for try := 1; ; try++ {
		if view, err := h.sync(ctx); !errors.Is(err, git.ErrStale) || try == tries {
			return view, err
		}
	}
}

func (h *Home) sync(ctx context.Context) (View, error) {
	view, err := h.list(ctx)
	if err != nil {
		return View{}, err
	}
	main := view.Refs[record.BranchPrefix+view.Branch]
	switch {
	case main == "" && h.IsRemote():
		return View{}, errors.New("origin has no default branch yet; push yours first")
	case main == "":
		return View{}, fmt.Errorf("the branch %s has no commit yet; run fineprint init", view.Branch)
	}
	if err := h.Fetch(ctx, 1, main, view.Ledger()); err != nil {
		return View{}, err
	}
	view.Main, err = h.Store.Commit(main)
	return view, err
}

func (h *Home) list(ctx context.Context) (View, error) {
	if h.IsRemote() {
		listing, err := h.remote.List(ctx)
		return View{Refs: listing.Refs, Branch: listing.Head}, err
	}
	branch, err := h.Checkout.DefaultBranch()
	if err != nil {
		return View{}, err
	}
	refs, err := h.Store.Refs()
	return View{Refs: refs, Branch: branch, OffBranch: h.Checkout.Branch() != branch}, err
}

// Fetch makes depth commits of each tip's history readable, or all for 0. Empty tips are passed over.
func (h *Home) Fetch(ctx context.Context, depth int, tips ...record.Object) error {
	var want []record.Object
	for _, tip := range tips {
		if tip != "" {
			want = append(want, tip)
		}
	}
	if !h.IsRemote() || len(want) == 0 {
		return nil
	}
	return h.remote.Fetch(ctx, want, depth)
}

// Since returns the first-parent history of tip, newest first, down to and including stop. Where stop is not on it,
// that is all the history there is.
func (h *Home) Since(ctx context.Context, tip, stop record.Object) (commits []git.Commit, err error) {
	deeper := []int{8, 64, 512, 0}
	for id := tip; ; {
		c, err := h.Store.Commit(id)
		if errors.Is(err, git.ErrMissing) && h.IsRemote() && len(deeper) > 0 {
			depth := deeper[0]
			if deeper = deeper[1:]; depth == 0 || depth > len(commits) {
				if err := h.Fetch(ctx, depth, tip); err != nil {
					return nil, err
				}
			}
			continue
		}
		if errors.Is(err, git.ErrMissing) && len(commits) > 0 { // the boundary of a shallow clone
			return commits, nil
		}
		if err != nil {
			return nil, err
		}
		if commits = append(commits, c); id == stop || len(c.Parents) == 0 {
			return commits, nil
		}
		id = c.Parents[0]
	}
}
