// Package session holds an open archive: its home, configuration and ledger, with people's decisions taken in.
//
// Every change goes through Transact: take in decisions, change the ledger in memory, then write evidence and the
// ledger, and start over if another run wrote first.
package session

import (
	"context"
	"errors"
	"fmt"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/home"
	"fineprint.example/fineprint/internal/archive/ledger"
	"fineprint.example/fineprint/internal/forge/github"
	"fineprint.example/fineprint/internal/record"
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
	Holder string // our name in leases

	*Store
	Sources
	Entry

	Forge *github.Forge // nil without one
	// ForgeDown is why decisions could not be taken in from the forge. Reading goes on without them.
	ForgeDown error
	// Moved is set once an entry changed a source, so that the board is out of date.
	Moved bool

	// command ends when the user interrupts. What was read is saved even then, but nobody waits for the forge or a token.
	command context.Context
}

// Open opens the archive around dir.
func Open(ctx context.Context, env Env, dir string, access Access) (*Session, error) {
	h, err := home.Open(ctx, dir, home.Options{
		Publish: access.Publish, ReadOnly: !access.Write, HTTP: env.HTTP, Store: env.Store, Sleep: env.Sleep, Note: env.Note,
		Waiting: func() { env.Note("waiting for another run on this archive to finish") },
		Token:   func(origin string) string { return github.GitToken(origin, env.Getenv) },
	})
	if err != nil {
		return nil, ExplainNoArchive(err, dir)
	}
	a := &Session{Env: env, Access: access, Store: &Store{Home: h}, command: ctx}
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
	if a.View.OffBranch && access.Write {
		env.Note(a.View.Branch + " is not checked out, so the sources count as they are committed there")
	}
	return a, nil
}

// ExplainNoArchive adds advice to git.ErrNoRepository.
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

// Who returns the person who gives a command, or "" where nothing names them.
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
		tip, err := ledger.Open(a.Home.Store, a.View.Ledger())
		if err != nil {
			return err
		}
		a.Entry = Entry{Ledger: tip}
	}
	a.correctClock()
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
	a.Tracker.NoteOccupied(a.Ledger.States, a.Env.Now())
	a.current = true
	return a.examineTexts(ctx)
}

// State returns the state of a source that a user named.
func (a *Session) State(id string) (*record.State, error) {
	s := a.Ledger.State(id)
	if existing, taken := a.Config.Taken(id); taken && (s == nil || s.Removed) {
		s = a.Ledger.State(existing)
	}
	switch {
	case s == nil:
		return nil, fmt.Errorf("there is no source %q; fineprint status lists them", id)
	case s.RenamedTo != "":
		return nil, fmt.Errorf("the source %q was renamed to %q", id, s.RenamedTo)
	}
	return s, nil
}

// Events returns all that happened to a source, or to all for the empty id, with what is not recorded yet.
func (a *Session) Events(ctx context.Context, id string) ([]record.Event, error) {
	history, err := a.History(ctx)
	if err != nil {
		return nil, err
	}
	events, err := history.Events(id)
	for _, e := range a.Tracker.Events {
		if id == "" || e.Source == id {
			events = append(events, e)
		}
	}
	return events, err
}
