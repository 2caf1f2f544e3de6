package session

import (
	"cmp"
	"context"
	"crypto/x509"
	"net/http"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/web/guard"
)

// Env is all of the outside world that tests and the demo replace. Clock, Sleep, Getenv and Note must be set.
type Env struct {
	Version string
	Clock   func() time.Time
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

// Now is the time as the archive records it.
func (e Env) Now() time.Time { return e.Clock().UTC().Truncate(time.Second) }

// asker returns the person who started the workflow that this is a step of, if any.
func (e Env) asker() string {
	return cmp.Or(e.Getenv("GITHUB_TRIGGERING_ACTOR"), e.Getenv("GITHUB_ACTOR"))
}

// Signature is that of the person who gives a command.
func (e Env) Signature(checkout *git.Checkout) git.Signature {
	name, email := checkout.Identity()
	return git.Signature{Name: cmp.Or(e.asker(), name), Email: email, When: e.Now()}
}
