package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/plan"
	"fineprint.example/fineprint/internal/review/track"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/text/extract"
)

// DefaultBudget is how long a run may read.
const DefaultBudget = 10 * time.Minute

// leaseMargin is how long a lease outlasts the budget, for the run to record what it read.
const leaseMargin = 10 * time.Minute

// ErrInterrupted says that a run was stopped, and saved what it had read.
var ErrInterrupted = errors.New("interrupted; what was read is saved, and the next run does the rest")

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
	if a.access.Publish && a.forge == nil {
		a.env.Note("publishing branches only: pull requests and the digest issue need GITHUB_TOKEN and an origin on a forge")
	}
	// A claim that expired while no run came must be said to have, before a read renews it.
	if err := a.noticeClaims(ctx); err != nil {
		return nil, err
	}
	readings, notDue := a.choose(o)
	if a.home.IsRemote() && slices.ContainsFunc(readings, (*reading).waits) {
		err := a.transact(ctx, func() error {
			readings, notDue = a.choose(o)
			a.lease(readings, o.Budget)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(readings, (*reading).waits) {
		a.current = false
		a.readAll(stop, readings, o)
	}

	var result *Result
	p := a.newPublication(stop, true)
	recordReads := func() error {
		result = a.record(readings, notDue)
		p.allowed = plan.Finish(&a.ledger.Archive, o.Shard, a.env.now())
		a.dirty = a.dirty || o.Shard.Of > 1
		return nil
	}
	err := p.begin(ctx, recordReads)
	for refused := (refusedError{}); errors.As(err, &refused) && refuse(readings, refused); {
		err = p.begin(ctx, recordReads)
	}
	if err != nil {
		return nil, err
	}
	err = errors.Join(p.finish(ctx), problemsError(a.config.Problems), a.home.Store.Compact())
	if stop.Err() != nil {
		err = errors.Join(err, ErrInterrupted)
	}
	result.Ledger, result.Digest = a.view.Ledger(), p.shown(result.Counts)
	return result, err
}

func (a *Archive) checkGlobs(globs []string) error {
	for _, glob := range globs {
		if !slices.ContainsFunc(a.ledger.States, func(s *record.State) bool { return !s.Removed && source.Match([]string{glob}, s.ID) }) {
			return fmt.Errorf("no source matches %q; fineprint status lists them", glob)
		}
	}
	return nil
}

// settingsKeys returns, for each source that has a file, what stands for all that bears on reading it.
func settingsKeys(config *source.Config) map[string]string {
	const length = 16
	keys := make(map[string]string, len(config.Sources))
	for _, src := range config.Sources {
		settings, _ := json.Marshal(struct { // plain data always encodes
			URL, Anchor         string
			MinChars, Extractor int
			Rules               *record.Rules
			Request             *source.Request
		}{src.URL, src.Anchor, src.MinChars, extract.Revision, &src.Rules, &src.Request})
		keys[src.ID] = record.Sum(settings)[:length]
	}
	for _, id := range config.Invalid {
		keys[id] = record.Sum([]byte(invalid(config, id).Message()))[:length]
	}
	return keys
}

func invalid(config *source.Config, id string) *record.Failure {
	var details []string
	for _, problem := range config.ProblemsOf(id) {
		details = append(details, problem.Error()+".")
	}
	return &record.Failure{Reason: record.ReasonInvalidSource, Detail: strings.Join(details, " ")}
}

// invalidSchedule makes a file that stays invalid fail once a day, like any other source that stays broken.
var invalidSchedule = source.Schedule{Every: 24 * time.Hour, Location: time.UTC}

// choose returns the sources to read, by id, and how many others are not due. Those that cannot be read come with
// their failure.
func (a *Archive) choose(o Options) (readings []*reading, notDue int) {
	now := a.env.now()
	leased := plan.Leased(&a.ledger.Archive, a.holder, now)
	for _, s := range a.ledger.States {
		if s.Removed || !source.Match(o.Globs, s.ID) || !o.Shard.Holds(s.URL) {
			continue
		}
		r := &reading{state: s, src: a.config.Source(s.ID)}
		r.At, r.Key = now, a.keys[s.ID]
		switch {
		case r.src == nil:
			r.Failure, r.passed = invalid(a.config, s.ID), !o.Force && !track.Due(s, invalidSchedule, r.Key, now)
		case r.src.Policy.Manual || !o.Force && !track.Due(s, r.src.Schedule, r.Key, now):
			notDue++
			continue
		case leased[s.ID]:
			r.Failure, r.passed = &record.Failure{Reason: record.ReasonLeased}, true
		}
		readings = append(readings, r)
	}
	return readings, notDue
}

func (a *Archive) lease(readings []*reading, budget time.Duration) {
	now := a.env.now()
	lease := record.Lease{Holder: a.holder, Until: now.Add(budget + leaseMargin).Truncate(time.Second)}
	for _, r := range readings {
		if r.waits() {
			lease.Sources = append(lease.Sources, r.state.ID)
		}
	}
	if len(lease.Sources) > 0 {
		plan.Release(&a.ledger.Archive, a.holder, now)
		a.ledger.Archive.Leases, a.dirty = append(a.ledger.Archive.Leases, lease), true
	}
}

// record applies the reads to the ledger, which may have moved on since they were made.
func (a *Archive) record(readings []*reading, notDue int) *Result {
	result := &Result{Sources: make([]SourceResult, len(readings)), Counts: record.Counts{NotDue: notDue}}
	leased := plan.Leased(&a.ledger.Archive, a.holder, a.env.now())
	for i, r := range readings {
		s, failure := a.ledger.Ensure(r.state.ID), r.Failure
		switch {
		case r.passed:
		case leased[s.ID] || s.Read.At.After(r.At) && a.home.IsRemote():
			failure = &record.Failure{Reason: record.ReasonLeased}
		case a.keys[s.ID] != r.Key:
			failure = &record.Failure{Reason: record.ReasonBudget, Hint: "Its file was edited during the read; the next run reads it."}
		case failure != nil && failure.Reason.Outcome() == record.Deferred:
			a.dirty = a.dirty || !s.Read.Deferred
			a.tracker.Observe(s, r.Observation)
		default:
			a.tracker.Observe(s, r.Observation)
			s.Read.Digest, failure = a.ledger.Archive.Digests+1, s.Read.Failure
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
