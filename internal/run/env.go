// Package run wires the layers into what the commands do. It orders the reads and writes, and decides nothing:
// the rules are in track, claim and plan.
//
// Open an Archive, call one of its methods, and Close it. Every change goes through transact: take in people's
// decisions, change the ledger in memory, then write evidence and the ledger, and start over if another run wrote
// first. Branches, pull requests and digests follow from the ledger, in publish.go.
package run

import (
	"cmp"
	"context"
	"crypto/x509"
	"net/http"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/web/guard"
)

// Env is all of the outside world that tests and the demo replace. Now, Sleep, Getenv and Note must be set.
type Env struct {
	Version string
	Now     func() time.Time
	Sleep   func(context.Context, time.Duration) error
	Getenv  func(string) string
	// Note tells the user something in passing.
	Note func(string)

	Guard   *guard.Guard   // for watched pages
	RootCAs *x509.CertPool // for watched pages and mail
	HTTP    *http.Client   // for the forge, origin, webhooks and the time-stamp authority
	Store   git.Options
	// CacheDir holds what only saves time, such as the compiled PDF engine. It may be empty.
	CacheDir string
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// now is the time as the archive records it.
func (e Env) now() time.Time { return e.Now().UTC().Truncate(time.Second) }

// asker returns the person who started the workflow that this is a step of, if any.
func (e Env) asker() string {
	return cmp.Or(e.Getenv("GITHUB_TRIGGERING_ACTOR"), e.Getenv("GITHUB_ACTOR"))
}

// signature is that of the person who gives a command.
func (e Env) signature(checkout *git.Checkout) git.Signature {
	name, email := checkout.Identity()
	return git.Signature{Name: cmp.Or(e.asker(), name), Email: email, When: e.now()}
}
