package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/home"
	"fineprint.example/fineprint/internal/archive/ledger"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/forge/github"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/track"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/text/diff"
)

// Access says what an Archive is opened for.
type Access struct {
	// Write takes the machine's lock.
	Write bool
	// Publish makes origin the home.
	Publish bool
	// TrustLedger goes on from a ledger that was deleted or rewritten, and records that.
	TrustLedger bool
}

// Archive is an open archive, with people's decisions taken in.
type Archive struct {
	env    Env
	access Access
	home   *home.Home
	forge  *github.Forge // nil without one
	holder string        // our name in leases

	view       home.View
	config     *source.Config
	configured record.Object     // the commit that config was read from
	keys       map[string]string // by source: what stands for its settings

	// The ledger with changes that are not written yet, and their events and reads.
	ledger   *ledger.Ledger
	tracker  track.Tracker
	gathered int  // how many of the events are in the news
	dirty    bool // it differs from its tip in more than events and reads show
	current  bool // nothing was done since refresh

	// forgeDown is why decisions could not be taken in from the forge. Reading goes on without them.
	forgeDown error
	// moved is set once an entry changed a source, so that the board is out of date.
	moved     bool
	stampDown bool
	proposed  map[candidateID]*record.Sighting // every candidate in the ledger's history, loaded when needed

	mu        sync.Mutex // guards the rest, which reads use side by side
	summaries map[[2]record.Object]record.Summary
	noPicture map[string]string // by source: why its new version has none
	fault     error             // of the store, where it could not be returned
}

// Open opens the archive around dir.
func Open(ctx context.Context, env Env, dir string, access Access) (*Archive, error) {
	h, err := home.Open(ctx, dir, home.Options{
		Publish: access.Publish, ReadOnly: !access.Write, HTTP: env.HTTP, Store: env.Store,
		Waiting: func() { env.Note("waiting for another run on this archive to finish") },
		Token:   func(origin string) string { return github.GitToken(origin, env.Getenv) },
	})
	if err != nil {
		return nil, explainNoArchive(err, dir)
	}
	a := &Archive{env: env, access: access, home: h, summaries: map[[2]record.Object]record.Summary{}, noPicture: map[string]string{}}
	if h.IsRemote() {
		a.forge, err = github.Find(ctx, github.Options{
			Origin: h.Checkout.Origin(), Getenv: env.Getenv, HTTP: env.HTTP, Now: env.Now, Sleep: env.Sleep,
		})
	}
	if err == nil && access.Write {
		a.holder, err = h.Holder()
	}
	if err == nil {
		err = a.refresh(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return a, nil
}

func explainNoArchive(err error, dir string) error {
	if errors.Is(err, git.ErrNoRepository) {
		return fmt.Errorf("%s: %w; make an archive with fineprint init, or name one with -C", dir, git.ErrNoRepository)
	}
	return err
}

// Close releases the archive.
func (a *Archive) Close() error { return a.home.Close() }

// Links returns the archive's web addresses.
func (a *Archive) Links() record.Links {
	if a.forge == nil {
		return record.Links{}
	}
	return a.forge.Links()
}

// who returns the person who gives a command.
func (a *Archive) who() string { return a.env.signature(a.home.Checkout).Name }

// refresh brings the configuration and the ledger up to the home's refs, and takes in people's decisions.
func (a *Archive) refresh(ctx context.Context) (err error) {
	if a.view, err = a.home.Sync(ctx); err != nil {
		return err
	}
	lost := a.home.CheckLedger(ctx, a.view)
	if lost != nil && (!errors.Is(lost, home.ErrLedgerLost) || !a.access.TrustLedger) {
		return lost
	}
	reopened := a.ledger == nil || a.ledger.Tip() != a.view.Ledger()
	if reopened {
		if a.ledger, err = ledger.Open(a.home.Store, a.view.Ledger()); err != nil {
			return err
		}
		a.tracker = track.Tracker{Measure: func(before, after record.Object) record.Summary { return a.measure(ctx, before, after) }}
		a.gathered, a.dirty, a.proposed = 0, false, nil
	}
	if err := a.configure(); err != nil {
		return err
	}
	if lost != nil && reopened {
		if err := a.resume(ctx); err != nil {
			return err
		}
	}
	if err := a.takeIn(ctx); err != nil {
		return err
	}
	a.current = true
	return a.readPatterns(ctx)
}

// configure loads the sources, and makes the ledger's states follow them.
func (a *Archive) configure() error {
	if a.config == nil || a.home.IsRemote() && a.configured != a.view.Main.ID {
		files, err := a.home.SourceFiles(a.view)
		if err != nil {
			return err
		}
		a.config, a.configured = source.Load(files), a.view.Main.ID
		a.keys = settingsKeys(a.config)
	}
	for _, src := range a.config.Sources {
		a.dirty = track.Configure(a.ledger.Ensure(src.ID), src) || a.dirty
	}
	for _, id := range a.config.Invalid {
		a.ledger.Ensure(id).Removed = false
	}
	for _, s := range a.ledger.States {
		if _, exists := a.keys[s.ID]; !exists && !s.Removed {
			a.tracker.Remove(s, a.env.now())
		}
	}
	return nil
}

// state returns the state of a source that a user named.
func (a *Archive) state(id string) (*record.State, error) {
	if s := a.ledger.State(id); s != nil {
		return s, nil
	}
	if existing, taken := a.config.Taken(id); taken {
		return a.ledger.State(existing), nil
	}
	return nil, fmt.Errorf("there is no source %q; fineprint status lists them", id)
}

// needText makes a text readable. One that only the history holds is fetched.
func (a *Archive) needText(ctx context.Context, object record.Object) error {
	if object == "" || a.home.Store.Has(object) {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.home.Fetch(ctx, 0, a.view.Ledger(), a.view.Main.ID)
}

func (a *Archive) text(ctx context.Context, object record.Object) (record.Text, error) {
	if err := a.needText(ctx, object); err != nil {
		return nil, err
	}
	return snapshot.LoadText(a.home.Store, object)
}

// measure sizes a change. A read has usually done so already, with its text at hand.
func (a *Archive) measure(ctx context.Context, before, after record.Object) record.Summary {
	a.mu.Lock()
	summary, known := a.summaries[[2]record.Object{before, after}]
	a.mu.Unlock()
	if known {
		return summary
	}
	text, err := a.text(ctx, after)
	a.fail(err)
	return a.measureText(ctx, before, after, text)
}

func (a *Archive) measureText(ctx context.Context, before, after record.Object, text record.Text) record.Summary {
	old, err := a.text(ctx, before)
	a.fail(err)
	summary := diff.Summarize(old, text)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.summaries[[2]record.Object{before, after}] = summary
	return summary
}

// fail keeps the first fault of the store. Nothing is written after one.
func (a *Archive) fail(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.fault = cmp.Or(a.fault, err)
}
