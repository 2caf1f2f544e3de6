// Package publish is the step of a run that makes branches, pull requests and digests follow the ledger.
package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/home"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/plan"
	"fineprint.example/fineprint/internal/run/session"
)

// publisherLease is how long a step may take before its run counts as dead.
const publisherLease = 30 * time.Minute

// publication makes the outside world follow the ledger: branches, then pull requests, then the board and digests.
//
// It goes in steps. Each is planned inside a transaction, which at a remote home also takes the lease that keeps other
// runs from publishing; then it is carried out; and what came of it is recorded by the transaction that plans the next.
// Nothing is tried twice in one run, so it ends.
type publication struct {
	*session.Session
	stop    context.Context // ends when the run is interrupted
	Allowed bool            // false for a shard that is not the last
	digests bool            // whether this command cuts and delivers them

	next     step
	outcomes []func()        // of the step carried out, to apply to the ledger
	tried    map[string]bool // refs, pull requests and deliveries
	opened   int
	pullsOff bool // the forge takes no more pull requests in this run

	problems []record.Event // for the digest
	errs     []error
	cut      *record.Digest // the latest that was recorded
}

// step is the work between two transactions.
type step struct {
	refs       []home.Ref
	pulls      plan.Pulls
	board      bool
	deliveries []record.Delivery
	cut        *record.Digest
}

func (s step) empty() bool {
	return len(s.refs) == 0 && s.pulls.Empty() && !s.board && len(s.deliveries) == 0
}

// New starts to publish. Only a run cuts and delivers digests.
func New(a *session.Session, stop context.Context, digests bool) *publication {
	return &publication{Session: a, stop: stop, Allowed: true, digests: digests, tried: map[string]bool{}}
}

// Change records a change and all that follows from it, but for digests: those are a run's.
func Change(ctx context.Context, a *session.Session, change func() error) error {
	p := New(a, ctx, false)
	if err := p.Begin(ctx, change); err != nil {
		return err
	}
	return p.Finish(ctx)
}

// Begin records a change, and plans the first step with it.
func (p *publication) Begin(ctx context.Context, change func() error) error {
	err := p.Transact(ctx, func() error {
		if err := change(); err != nil {
			return err
		}
		return p.plan(ctx)
	})
	if err == nil && p.next.cut != nil {
		p.cut = p.next.cut
	}
	return err
}

// Finish carries out steps until none is left.
func (p *publication) Finish(ctx context.Context) error {
	for !p.next.empty() {
		p.outcomes = nil
		p.writeRefs(ctx)
		p.writePulls(ctx)
		p.deliver(ctx)
		err := p.Begin(ctx, func() error {
			for _, apply := range p.outcomes {
				apply()
				p.Dirty = true
			}
			return nil
		})
		if err != nil {
			return errors.Join(append(p.errs, err)...)
		}
	}
	if other := p.Ledger.Archive.Publisher; other != nil && p.Allowed {
		p.Env.Note("another run is publishing, and takes this one's results along; if it died, a run after " +
			other.Until.Format(time.RFC3339) + " does")
	}
	return errors.Join(append(p.errs, p.ForgeDown)...)
}

// plan chooses the next step, and takes or gives back the publisher's lease for it.
func (p *publication) plan(ctx context.Context) error {
	archive, now := &p.Ledger.Archive, p.Env.Now()
	held := archive.Publisher != nil && archive.Publisher.Holder == p.Holder ||
		slices.ContainsFunc(archive.Leases, func(l record.Lease) bool { return l.Holder == p.Holder })
	plan.Release(archive, p.Holder, now)
	p.Dirty, p.next = p.Dirty || held, step{}
	interrupted := p.stop.Err() != nil
	if !p.Allowed || archive.Publisher != nil || interrupted && p.Home.IsRemote() {
		return nil
	}

	if p.digests {
		p.Tracker.Events = append(p.Tracker.Events, plan.Prune(p.Ledger.States, p.Config.Settings, now)...)
	}
	if err := p.planRefs(ctx); err != nil {
		return err
	}
	onForge := p.Forge != nil && p.ForgeDown == nil
	if onForge {
		p.planPulls()
	}
	if p.next.pulls.Empty() && !interrupted {
		if err := p.planDigest(ctx); err != nil {
			return err
		}
		toForge := slices.ContainsFunc(p.next.deliveries, func(d record.Delivery) bool { return d.To.Channel == record.ChannelForge })
		p.next.board = onForge && !p.tried[boardFailed] && (p.Moved || len(p.Tracker.Events)+len(p.Tracker.Reads) > 0 || toForge)
	}
	if p.Home.IsRemote() && !p.next.empty() {
		archive.Publisher, p.Dirty = &record.Lease{Holder: p.Holder, Until: now.Add(publisherLease)}, true
	}
	return nil
}

// planRefs cuts the branches that are missing, on the default branch's present tip, and lists the refs that are spent.
func (p *publication) planRefs(ctx context.Context) error {
	refs := plan.Refs(p.View.Refs)
	plan.ForgetClosed(p.Ledger.States, refs)
	if p.ForgeDown != nil { // a merge or closing that we cannot see may be why a branch is gone
		return nil
	}
	for _, s := range plan.MissingBranches(p.Ledger.States, refs) {
		name := record.CandidateRef(s.ID, s.Pending.N)
		if p.tried[name] {
			continue
		}
		if err := p.NeedText(ctx, s.Pending.Text); err != nil {
			return err
		}
		commit, err := snapshot.Propose(p.Home.Store, p.View.Main, s)
		if err != nil {
			return err
		}
		p.Tracker.Inspect(s, commit, false, "", p.Env.Now())
		p.next.refs = append(p.next.refs, home.Ref{Name: name, Object: commit})
	}
	for _, name := range plan.SpentRefs(p.Ledger.States, refs) {
		if !p.tried[deletion+name] {
			p.next.refs = append(p.next.refs, home.Ref{Name: name})
		}
	}
	return nil
}

// Keys of tried that are not a ref's name.
const (
	deletion    = "delete "
	boardFailed = "board"
)

func (p *publication) writeRefs(ctx context.Context) {
	refused, err := p.Home.WriteEach(ctx, p.View, p.next.refs)
	if errors.Is(err, git.ErrStale) && !p.tried["stale"] { // somebody moved one of them: look again, once
		p.tried["stale"], p.next.pulls.Open = true, nil
		return
	}
	p.trouble("", "Branches could not be written", err)
	for _, ref := range p.next.refs {
		if ref.Object == "" {
			p.tried[deletion+ref.Name] = true
		} else {
			p.tried[ref.Name] = true
		}
		if said, is := refused[ref.Name]; is {
			p.trouble("", "Origin refused to move "+ref.Name, errors.New(said))
		}
	}
}

// trouble makes an error the run's, and a line of the digest.
func (p *publication) trouble(id, what string, err error) {
	if err == nil {
		return
	}
	p.warn(id, what+": "+err.Error()+".")
	if err = fmt.Errorf("%s: %w", strings.ToLower(what[:1])+what[1:], err); id != "" {
		err = fmt.Errorf("%s: %w", id, err)
	}
	p.errs = append(p.errs, err)
}

func (p *publication) warn(id, detail string) {
	p.problems = append(p.problems, record.Event{At: p.Env.Now(), Source: id, Type: record.EventProblem, Detail: detail})
}
