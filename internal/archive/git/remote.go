package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// RemoteOptions are the settings of a Remote.
type RemoteOptions struct {
	// Token is sent over HTTP as the password of x-access-token, and only to the remote's own host.
	Token string
	// HTTP replaces the default client. Its redirect policy is not used.
	HTTP *http.Client
}

// Remote moves objects and refs between a Store and another repository. It is safe for concurrent use, and does one
// thing at a time. Its errors never hold a token or password.
type Remote struct {
	store   *Store
	peer    peer
	name    string // the address, less any credentials
	secrets []string

	mu     sync.Mutex
	latest *advertisement // from the last List, with our own pushes since
	pushes []pushed
}

// peer is the other repository.
type peer interface {
	list(ctx context.Context) (*advertisement, error)
	// fetch brings objects into the store. It may rely on an earlier advertisement, and passes plan the one it uses.
	fetch(ctx context.Context, into *Store, earlier *advertisement, plan func(*advertisement) (fetchPlan, error)) error
	// push passes plan the refs as they are now, and carries out what it returns.
	push(ctx context.Context, plan func(*advertisement) (pushPlan, error)) error
}

// Listing is the refs of a remote, by their full names.
type Listing struct {
	Refs map[string]ID
	Head string // the default branch's short name; "" if it has no commit
}

type advertisement struct {
	Listing
	capabilities []string
}

func (a *advertisement) can(capability string) bool {
	return slices.Contains(a.capabilities, capability)
}

// NewRemote returns the remote at an http, https, ssh or file URL, an scp-like address or a path.
//
// SSH goes through the ssh program, as it does for git, so the agent, the default keys and ~/.ssh/config all apply.
// A repository on this machine is read and written directly, so its hooks do not run.
func NewRemote(s *Store, url string, o RemoteOptions) (*Remote, error) {
	r := &Remote{store: s, secrets: []string{o.Token}}
	at, err := parseAddress(url)
	if err != nil {
		return nil, err
	}
	r.secrets = append(r.secrets, at.secret())
	switch at.Scheme {
	case "http", "https":
		link := newHTTPLink(*at.URL, o)
		r.peer, r.secrets = smartPeer{link}, append(r.secrets, link.credentials)
	case "ssh", "git+ssh", "ssh+git":
		link, err := newSSHLink(at.URL)
		if err != nil {
			return nil, err
		}
		r.peer = smartPeer{link}
	case "file":
		r.peer = localPeer{at.Path}
	default:
		return nil, fmt.Errorf("%s:// remotes are not supported; use https or ssh", at.Scheme)
	}
	r.name = r.redact(at.display())
	return r, nil
}

// String returns the remote's address with no credentials.
func (r *Remote) String() string { return r.name }

// List returns the remote's refs. An empty repository has none.
func (r *Remote) List(ctx context.Context) (Listing, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.relist(ctx); err != nil {
		return Listing{}, r.failed("listing", err)
	}
	return Listing{Refs: maps.Clone(r.latest.Refs), Head: r.latest.Head}, nil
}

func (r *Remote) relist(ctx context.Context) error {
	ad, err := r.peer.list(ctx)
	if err == nil {
		r.latest = ad
	}
	return err
}

// remoteError has a text that is safe to show.
type remoteError struct {
	text  string
	cause error
}

func (e remoteError) Error() string { return e.text }
func (e remoteError) Unwrap() error { return e.cause }

func (r *Remote) failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	if refused, ok := errors.AsType[*PushError](err); ok {
		for i := range refused.Refusals {
			refused.Refusals[i].Message = r.redact(refused.Refusals[i].Message)
		}
		return refused
	}
	return remoteError{fmt.Sprintf("%s %s: %s", doing, r.name, r.redact(err.Error())), err}
}

// redact takes secrets and control characters out of text that a server may have chosen.
func (r *Remote) redact(text string) string {
	text = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' {
			return -1
		}
		return c
	}, text)
	for _, secret := range r.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

// seenPrefix holds a private store's record of what it last exchanged with each remote. The record tells a later
// process what both sides have, and keeps git gc from pruning it.
const seenPrefix = "refs/git/"

func (r *Remote) seenRef(name string) string {
	return seenPrefix + string(BlobID([]byte(r.name))[:8]) + strings.TrimPrefix(name, "refs")
}

// seen returns that record, by the remote's names.
func (r *Remote) seen() (map[string]ID, error) {
	refs, err := r.store.allRefs()
	seen, prefix := map[string]ID{}, r.seenRef("refs")
	for name, id := range refs {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			seen["refs"+rest] = id
		}
	}
	return seen, err
}

// remember records those of the remote's refs that point at the ids, and forgets the ones that are gone. The record
// only saves traffic, so the one failure that counts is a Checkpoint's.
func (r *Remote) remember(refs map[string]ID, ids map[ID]bool) error {
	if !r.store.private {
		return nil
	}
	seen, err := r.seen()
	var updates []RefUpdate
	prefix := r.seenRef("refs")
	set := func(name string, id ID) {
		updates = append(updates, RefUpdate{prefix + strings.TrimPrefix(name, "refs"), seen[name], id})
	}
	for name, id := range refs {
		if ids[id] && seen[name] != id && r.store.Has(id) {
			set(name, id)
		}
	}
	for name := range seen {
		if refs[name] == "" {
			set(name, "")
		}
	}
	if err = cmp.Or(err, r.store.UpdateRefs(updates)); errors.As(err, &aborted{}) {
		return err
	}
	return nil
}

// mainRefsFirst returns the names with branches first, and the less nested before the more: those are the refs that
// others are built on.
func mainRefsFirst(refs map[string]ID) []string {
	const ranks = 8
	var byRank [ranks][]string
	for name := range refs {
		rank := strings.Count(name, "/")
		if !strings.HasPrefix(name, branchPrefix) {
			rank = ranks
		}
		byRank[min(rank, ranks-1)] = append(byRank[min(rank, ranks-1)], name)
	}
	return slices.Concat(byRank[:]...)
}
