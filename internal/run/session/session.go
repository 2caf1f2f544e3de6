// Package session holds an open archive: its home, configuration and ledger, with people's decisions taken in.
//
// Every change goes through Transact: take in decisions, change the ledger in memory, then write evidence and the
// ledger, and start over if another run wrote first.
package session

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

// Access says what a Session is opened for.
type Access struct {
	// Write takes the machine's lock.
	Write bool
	// Publish makes origin the home.
	Publish bool
	// TrustLedger goes on from a ledger that was deleted or rewritten, and records that.
	TrustLedger bool
}

// Session is an open archive, with people's decisions taken in.
type Session struct {
	Env    Env
	Access Access
	Home   *home.Home
	Forge  *github.Forge // nil without one
	Holder string        // our name in leases

	View       home.View
	Config     *source.Config
	configured record.Object     // the commit that config was read from
	Keys       map[string]string // by source: what stands for its settings

	// The ledger with changes that are not written yet, and their events and reads.
	Ledger   *ledger.Ledger
	Tracker  track.Tracker
	gathered int  // how many of the events are in the news
	Dirty    bool // it differs from its tip in more than events and reads show
	Current  bool // nothing was done since refresh

	// ForgeDown is why decisions could not be taken in from the forge. Reading goes on without them.
	ForgeDown error
	// Moved is set once an entry changed a source, so that the board is out of date.
	Moved     bool
	stampDown bool
	proposed  map[CandidateID]*record.Sighting // every candidate in the ledger's history, loaded when needed

	mu        sync.Mutex // guards the rest, which reads use side by side
	summaries map[[2]record.Object]record.Summary
	noPicture map[string]string // by source: why its new version has none
	Fault     error             // of the store, where it could not be returned
}

// Open opens the archive around dir.
func Open(ctx context.Context, env Env, dir string, access Access) (*Session, error) {
	h, err := home.Open(ctx, dir, home.Options{
		Publish: access.Publish, ReadOnly: !access.Write, HTTP: env.HTTP, Store: env.Store, Sleep: env.Sleep,
		Waiting: func() { env.Note("waiting for another run on this archive to finish") },
		Token:   func(origin string) string { return github.GitToken(origin, env.Getenv) },
	})
	if err != nil {
		return nil, ExplainNoArchive(err, dir)
	}
	a := &Session{Env: env, Access: access, Home: h, summaries: map[[2]record.Object]record.Summary{}, noPicture: map[string]string{}}
	if h.IsRemote() {
		a.Forge, err = github.Find(ctx, github.Options{
			Origin: h.Checkout.Origin(), Getenv: env.Getenv, HTTP: h.HTTP, Now: env.Clock, Sleep: env.Sleep,
		})
	}
	if err == nil && access.Write {
		a.Holder, err = h.Holder()
	}
	if err == nil {
		err = a.refresh(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return a, nil
}

func ExplainNoArchive(err error, dir string) error {
	if errors.Is(err, git.ErrNoRepository) {
		return fmt.Errorf("%s: %w; make an archive with fineprint init, or name one with -C", dir, git.ErrNoRepository)
	}
	return err
}

// Close releases the archive.
func (a *Session) Close() error { return a.Home.Close() }

// Links returns the archive's web addresses.
func (a *Session) Links() record.Links {
	if a.Forge == nil {
		return record.Links{}
	}
	return a.Forge.Links()
}

// Who returns the person who gives a command.
func (a *Session) Who() string { return a.Env.Signature(a.Home.Checkout).Name }

// refresh brings the configuration and the ledger up to the home's refs, and takes in people's decisions.
func (a *Session) refresh(ctx context.Context) (err error) {
	if a.View, err = a.Home.Sync(ctx); err != nil {
		return err
	}
	lost := a.Home.CheckLedger(ctx, a.View)
	if lost != nil && (!errors.Is(lost, home.ErrLedgerLost) || !a.Access.TrustLedger) {
		return lost
	}
	reopened := a.Ledger == nil || a.Ledger.Tip() != a.View.Ledger()
	if reopened {
		if a.Ledger, err = ledger.Open(a.Home.Store, a.View.Ledger()); err != nil {
			return err
		}
		a.Tracker = track.Tracker{}
		a.gathered, a.Dirty, a.proposed = 0, false, nil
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
	a.Current = true
	return a.readPatterns(ctx)
}

// configure loads the sources, and makes the ledger's states follow them.
func (a *Session) configure() error {
	if a.Config == nil || a.Home.IsRemote() && a.configured != a.View.Main.ID {
		files, err := a.Home.SourceFiles(a.View)
		if err != nil {
			return err
		}
		a.Config, a.configured = source.Load(files), a.View.Main.ID
		a.Keys = settingsKeys(a.Config)
	}
	for _, src := range a.Config.Sources {
		a.Dirty = a.Tracker.Configure(a.Ledger.Ensure(src.ID), src, a.Env.Now()) || a.Dirty
	}
	for _, id := range a.Config.Invalid {
		track.Restore(a.Ledger.Ensure(id))
	}
	for _, s := range a.Ledger.States {
		if _, exists := a.Keys[s.ID]; !exists && !s.Removed {
			a.Tracker.Remove(s, a.Env.Now())
		}
	}
	return nil
}

// State returns the state of a source that a user named.
func (a *Session) State(id string) (*record.State, error) {
	if s := a.Ledger.State(id); s != nil {
		return s, nil
	}
	if existing, taken := a.Config.Taken(id); taken {
		return a.Ledger.State(existing), nil
	}
	return nil, fmt.Errorf("there is no source %q; fineprint status lists them", id)
}

// NeedText makes a text readable. One that only the history holds is fetched.
func (a *Session) NeedText(ctx context.Context, object record.Object) error {
	if object == "" || a.Home.Store.Has(object) {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.Home.Fetch(ctx, 0, a.View.Ledger(), a.View.Main.ID)
}

func (a *Session) Text(ctx context.Context, object record.Object) (record.Text, error) {
	if err := a.NeedText(ctx, object); err != nil {
		return nil, err
	}
	return snapshot.LoadText(a.Home.Store, object)
}

// measure sizes a change. A read has usually done so already, with its text at hand.
func (a *Session) measure(ctx context.Context, before, after record.Object) record.Summary {
	a.mu.Lock()
	summary, known := a.summaries[[2]record.Object{before, after}]
	a.mu.Unlock()
	if known {
		return summary
	}
	text, err := a.Text(ctx, after)
	a.Fail(err)
	return a.MeasureText(ctx, before, after, text)
}

func (a *Session) MeasureText(ctx context.Context, before, after record.Object, text record.Text) record.Summary {
	old, err := a.Text(ctx, before)
	a.Fail(err)
	summary := diff.Summarize(old, text)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.summaries[[2]record.Object{before, after}] = summary
	return summary
}

// Fail keeps the first fault of the store. Nothing is written after one.
func (a *Session) Fail(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.Fault = cmp.Or(a.Fault, err)
}

// NotePicture keeps why a source's new version has no picture, for its pull request.
func (a *Session) NotePicture(id, why string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.noPicture[id] = why
}
