// Package run wires the layers into what the commands do. It orders the reads and writes, and decides nothing:
// the rules are in the packages under review.
//
// Open an Archive, call one of its methods, and Close it.
package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/plan"
	"fineprint.example/fineprint/internal/review/track"
	"fineprint.example/fineprint/internal/run/publish"
	"fineprint.example/fineprint/internal/run/read"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/source"
)

// refuse turns the reads whose page origin refused into failures, and reports whether there were any.
func refuse(readings []*read.Reading, refused session.RefusedError) bool {
	found := false
	for _, r := range readings {
		if said, is := refused[r.State.ID]; is && r.Failure == nil {
			r.Failure, found = &record.Failure{Reason: record.ReasonPushRefused, Detail: "Origin did not take the page: " + said + "."}, true
		}
	}
	return found
}

// DefaultBudget is how long a run may read.
const DefaultBudget = 10 * time.Minute

// leaseMargin is how long a lease outlasts the budget, for the run to record what it read.
const leaseMargin = 10 * time.Minute

// ErrInterrupted says that a run was stopped, and saved what it had read.
var ErrInterrupted = errors.New("interrupted; what was read is saved, and the next run does the rest")

// Archive is an open archive, and what people can have done to it.
type Archive struct{ *session.Session }

// Open opens the archive around dir.
func Open(ctx context.Context, env session.Env, dir string, access session.Access) (*Archive, error) {
	open, err := session.Open(ctx, env, dir, access)
	if err != nil {
		return nil, err
	}
	return &Archive{open}, nil
}

// Options choose what a run reads.
type Options struct {
	Globs  []string
	Force  bool
	Budget time.Duration
	Shard  plan.Shard
	// Progress, if set, is told how many of the sources are read. Calls may come side by side.
	Progress func(done, of int)
}

// Result is what a run did.
type Result struct {
	Sources []SourceResult `json:"sources"`
	Counts  record.Counts  `json:"counts"`
	Ledger  record.Object  `json:"ledger"`
	// Digest is the one that the run cut, or else what it has to say.
	Digest record.Digest `json:"-"`
}

// SourceResult is the outcome of one source that was due.
type SourceResult struct {
	ID      string         `json:"id"`
	Outcome record.Outcome `json:"outcome"`
	Kind    record.Kind    `json:"kind"`
	Version record.Version `json:"version"`
	Reason  record.Reason  `json:"reason"`
	Message string         `json:"message"`
}

// Run is the main job. It returns a result once the reads are recorded, even with an error in what came after.
// When ctx ends, reading stops and what was read is still recorded.
func (a *Archive) Run(ctx context.Context, o Options) (*Result, error) {
	stop, ctx := ctx, context.WithoutCancel(ctx)
	if err := a.checkGlobs(o.Globs); err != nil {
		return nil, err
	}
	if a.Access.Publish && a.Forge == nil {
		a.Env.Note("publishing branches only: pull requests and the digest issue need GITHUB_TOKEN and an origin on a forge")
	}
	// A claim that expired while no run came must be said to have, before a read renews it.
	if err := a.NoticeClaims(ctx); err != nil {
		return nil, err
	}
	readings, notDue := a.choose(o)
	if a.Home.IsRemote() && slices.ContainsFunc(readings, (*read.Reading).Waits) {
		err := a.Transact(ctx, func() error {
			readings, notDue = a.choose(o)
			a.lease(readings, o.Budget)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(readings, (*read.Reading).Waits) {
		a.Current = false
		read.All(stop, a.Session, readings, o.Budget, o.Progress)
	}

	var result *Result
	p := publish.New(a.Session, stop, true)
	recordReads := func() error {
		result = a.record(readings, notDue)
		p.Allowed = plan.Finish(&a.Ledger.Archive, o.Shard, a.Env.Now())
		a.Dirty = a.Dirty || o.Shard.Of > 1
		return nil
	}
	err := p.Begin(ctx, recordReads)
	for refused := (session.RefusedError{}); errors.As(err, &refused) && refuse(readings, refused); {
		err = p.Begin(ctx, recordReads)
	}
	if err != nil {
		return nil, err
	}
	err = errors.Join(p.Finish(ctx), problemsError(a.Config.Problems), a.Home.Store.Compact())
	if stop.Err() != nil {
		err = errors.Join(err, ErrInterrupted)
	}
	result.Ledger, result.Digest = a.View.Ledger(), p.Shown(result.Counts)
	return result, err
}

func (a *Archive) checkGlobs(globs []string) error {
	for _, glob := range globs {
		if !slices.ContainsFunc(a.Ledger.States, func(s *record.State) bool { return !s.Removed && source.Match([]string{glob}, s.ID) }) {
			return fmt.Errorf("no source matches %q; fineprint status lists them", glob)
		}
	}
	return nil
}

// invalidSchedule makes a file that stays invalid fail once a day, like any other source that stays broken.
var invalidSchedule = source.Schedule{Every: 24 * time.Hour, Location: time.UTC}

// choose returns the sources to read, by id, and how many others are not due. Those that cannot be read come with
// their failure.
func (a *Archive) choose(o Options) (readings []*read.Reading, notDue int) {
	now := a.Env.Now()
	leased := plan.Leased(&a.Ledger.Archive, a.Holder, now)
	for _, s := range a.Ledger.States {
		if s.Removed || !source.Match(o.Globs, s.ID) || !o.Shard.Holds(s.URL) {
			continue
		}
		r := &read.Reading{State: s, Src: a.Config.Source(s.ID)}
		r.At, r.Key = now, a.Keys[s.ID]
		switch {
		case r.Src == nil:
			r.Failure, r.Passed = session.Invalid(a.Config, s.ID), !o.Force && !track.Due(s, invalidSchedule, r.Key, now)
		case r.Src.Policy.Manual || !o.Force && !track.Due(s, r.Src.Schedule, r.Key, now):
			notDue++
			continue
		case leased[s.ID]:
			r.Failure, r.Passed = &record.Failure{Reason: record.ReasonLeased}, true
		}
		readings = append(readings, r)
	}
	return readings, notDue
}

func (a *Archive) lease(readings []*read.Reading, budget time.Duration) {
	now := a.Env.Now()
	lease := record.Lease{Holder: a.Holder, Until: now.Add(budget + leaseMargin).Truncate(time.Second)}
	for _, r := range readings {
		if r.Waits() {
			lease.Sources = append(lease.Sources, r.State.ID)
		}
	}
	if len(lease.Sources) > 0 {
		plan.Release(&a.Ledger.Archive, a.Holder, now)
		a.Ledger.Archive.Leases, a.Dirty = append(a.Ledger.Archive.Leases, lease), true
	}
}

// record applies the reads to the ledger, which may have moved on since they were made.
func (a *Archive) record(readings []*read.Reading, notDue int) *Result {
	result := &Result{Sources: make([]SourceResult, len(readings)), Counts: record.Counts{NotDue: notDue}}
	leased := plan.Leased(&a.Ledger.Archive, a.Holder, a.Env.Now())
	for i, r := range readings {
		s, failure := a.Ledger.Ensure(r.State.ID), r.Failure
		switch {
		case r.Passed:
		case leased[s.ID] || s.Read.At.After(r.At) && a.Home.IsRemote():
			failure = &record.Failure{Reason: record.ReasonLeased}
		case a.Keys[s.ID] != r.Key:
			failure = &record.Failure{Reason: record.ReasonBudget, Hint: "Its file was edited during the read; the next run reads it."}
		case failure != nil && failure.Reason.Outcome() == record.Deferred:
			a.Dirty = a.Dirty || !s.Read.Deferred
			a.Tracker.Observe(s, r.Observation)
		default:
			a.Tracker.Observe(s, r.Observation)
			s.Read.Digest, failure = a.Ledger.Archive.Digests+1, s.Read.Failure
		}
		result.Sources[i] = resultOf(s, failure)
		result.Counts.Add(result.Sources[i].Outcome)
	}
	return result
}

// resultOf describes a read that failed, or else the one that was just applied to a state.
func resultOf(s *record.State, failure *record.Failure) SourceResult {
	if failure != nil {
		return SourceResult{ID: s.ID, Outcome: failure.Reason.Outcome(), Reason: failure.Reason, Message: failure.Message()}
	}
	result := SourceResult{ID: s.ID, Outcome: s.Read.Outcome, Version: s.Observed.Version}
	if result.Outcome == record.Changed {
		result.Kind = s.Pending.Kind
	}
	return result
}
