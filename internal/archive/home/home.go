// Package home finds where an archive lives, in the local repository or at origin, and gives both one face: Sync
// returns the refs and makes their tips readable, and Write moves refs by compare-and-swap.
//
// For a remote home, objects are fetched into a store of our own below the Git directory, so it does not matter
// whether the checkout is shallow, sparse or stale.
package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/wait"
)

const (
	ledgerRef   = record.BranchPrefix + record.LedgerBranch
	trackingRef = "refs/remotes/origin/" + record.LedgerBranch
	// witnessRef moves with the ledger. Tools that delete or force-push branches leave it alone, so it shows when
	// that happened, and it holds what was lost.
	witnessRef = "refs/fineprint/witness"
)

// Our own files in the Git directory.
const (
	storeDir      = "fineprint/store"
	lockFile      = "fineprint/lock"
	holderFile    = "fineprint/holder"
	publishedFile = "fineprint/published" // the tip of origin's ledger as this machine last saw it
)

// probeTimeout bounds the question to origin, asked only while a checkout shows no sign of either home.
const probeTimeout = 15 * time.Second

// Options say how to open a home.
type Options struct {
	// Publish makes origin the home, moving a local ledger there.
	Publish bool
	// ReadOnly promises that nothing is recorded. It takes no lock, so a reader and a run never wait for each other.
	ReadOnly bool
	// Waiting is called when another run on this machine has to finish first.
	Waiting func()

	// Sleep pauses between tries of a request to origin. The default really waits.
	Sleep func(context.Context, time.Duration) error
	// Note, if set, tells the user of such a pause.
	Note func(string)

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

	options Options
	locked  bool
	closers []func() error
	latest  View

	remote   *git.Remote // nil at a local home
	reached  atomic.Bool // origin has answered once
	silences atomic.Int32
}

// Open finds the home of the archive around dir. Unless ReadOnly, it holds the machine's lock until Close.
func Open(ctx context.Context, dir string, o Options) (_ *Home, err error) {
	checkout, err := git.Discover(dir, o.Store)
	if err != nil {
		return nil, err
	}
	if o.Sleep == nil {
		o.Sleep = wait.Sleep
	}
	h := newHome(checkout, o)
	h.closers = append(h.closers, checkout.Store.Close)
	defer func() {
		if err != nil {
			err = errors.Join(err, h.Close())
		}
	}()
	if !o.ReadOnly {
		if err := h.lock(ctx); err != nil {
			return nil, err
		}
		if err := checkout.Recover(); err != nil {
			return nil, err
		}
	}
	return h, h.settle(ctx)
}

// newHome returns the local home of a checkout.
func newHome(checkout *git.Checkout, o Options) *Home {
	return &Home{Checkout: checkout, Store: checkout.Store, HTTP: o.HTTP, options: o}
}

// settle decides between the two homes.
func (h *Home) settle(ctx context.Context) error {
	publish := h.options.Publish
	if h.Checkout.Origin() == "" {
		if publish {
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
	case own && !published && publish:
		return h.move(ctx)
	case own && !published:
		return nil
	case published || publish || refs[trackingRef] != "" || h.originHasLedger(ctx):
		return h.connect()
	}
	return nil
}

// originHasLedger takes no answer for "no". That loses nothing: a ledger begun here by mistake cannot be published
// over origin's, and none is begun where there are snapshots.
func (h *Home) originHasLedger(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	probe := newHome(h.Checkout, h.options)
	if probe.connectStore() != nil {
		return false
	}
	view, err := probe.list(ctx)
	return err == nil && (view.Ledger() != "" || view.Refs[witnessRef] != "")
}

// connect makes origin the home.
func (h *Home) connect() error {
	store, err := h.Checkout.OpenBare(storeDir)
	if err != nil {
		return err
	}
	h.Store, h.closers = store, append(h.closers, store.Close)
	return h.connectStore()
}

// connectStore connects whichever store the home has to origin.
func (h *Home) connectStore() (err error) {
	if h.HTTP, err = h.Checkout.OriginClient(h.options.HTTP); err == nil {
		h.remote, err = h.Checkout.OpenOrigin(h.Store, git.RemoteOptions{Token: h.options.Token, HTTP: h.HTTP})
	}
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

	groups groups
	// remembered is read before the refs, so that a run beside a reader cannot put it ahead of them.
	remembered record.Object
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
	tips := []record.Object{main, view.Ledger()}
	for _, name := range view.groupRefs() {
		tips = append(tips, view.Refs[name])
	}
	if err := h.fetch(ctx, 1, tips); err != nil {
		return View{}, err
	}
	if err := h.openGroups(view); err != nil {
		return View{}, err
	}
	view.Main, err = h.Store.Commit(main)
	h.latest = view
	return view, err
}

func (h *Home) list(ctx context.Context) (view View, err error) {
	view.groups = groups{map[string][]Ref{}, map[string]string{}}
	if h.IsRemote() {
		view.remembered = h.remembered()
		err = h.persist(ctx, func() error {
			listing, err := h.remote.List(ctx)
			view.Refs, view.Branch = listing.Refs, listing.Head
			h.reached.CompareAndSwap(false, err == nil)
			return err
		})
		return view, err
	}
	if h.locked {
		if err := h.Checkout.RecordDefaultBranch(); err != nil {
			return view, err
		}
	}
	if view.Branch, err = h.Checkout.DefaultBranch(); err != nil {
		return view, err
	}
	view.OffBranch = h.Checkout.Branch() != view.Branch
	view.Refs, err = h.Store.Refs()
	return view, err
}

// Fetch makes depth commits of each tip's history readable, or all for 0. Empty tips are passed over.
func (h *Home) Fetch(ctx context.Context, depth int, tips ...record.Object) error {
	err := h.fetch(ctx, depth, tips)
	if !errors.Is(err, git.ErrStale) {
		return err
	}
	if grouped, groupErr := h.fetchGroups(ctx, tips); !grouped || groupErr != nil {
		return cmp.Or(groupErr, err)
	}
	return h.fetch(ctx, depth, tips)
}

func (h *Home) fetch(ctx context.Context, depth int, tips []record.Object) error {
	if !h.IsRemote() || len(tips) == 0 {
		return nil
	}
	return h.persist(ctx, func() error { return h.remote.Fetch(ctx, tips, depth) })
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
