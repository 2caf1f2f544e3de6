package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/archive/home"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/view/report"
)

// Pick names one exact version of a source, by a prefix of it.
type Pick struct {
	ID      string         `json:"id"`
	Version record.Version `json:"version"`
}

func (p Pick) is(version record.Version) bool {
	return strings.HasPrefix(string(version), string(p.Version))
}

// picked returns the source whose open candidate the pick names.
func (a *Archive) picked(pick Pick) (*record.State, error) {
	s, err := a.state(pick.ID)
	switch {
	case err != nil:
		return nil, err
	case s.Pending != nil && pick.is(s.Pending.Version):
		return s, nil
	case s.Accepted != nil && pick.is(s.Accepted.Version):
		return nil, fmt.Errorf("%s: version %s is accepted already", s.ID, pick.Version.Short())
	case slices.ContainsFunc(s.Rejected, func(c record.Candidate) bool { return pick.is(c.Version) }):
		return nil, fmt.Errorf("%s: version %s was rejected; undo that with fineprint reject --undo", s.ID, pick.Version.Short())
	case s.Pending == nil:
		return nil, fmt.Errorf("%s has no open candidate", s.ID)
	}
	return nil, fmt.Errorf("%s: version %s is not the open candidate, which is %s; read it with fineprint diff",
		s.ID, pick.Version.Short(), s.Pending.Version.Short())
}

// Reviews returns the open candidates of the given sources, or of all.
func (a *Archive) Reviews(ctx context.Context, ids ...string) ([]report.Review, error) {
	states := a.ledger.States
	if len(ids) > 0 {
		states = make([]*record.State, len(ids))
	}
	for i, id := range ids {
		var err error
		if states[i], err = a.state(id); err != nil {
			return nil, err
		}
	}
	var reviews []report.Review
	for _, s := range states {
		if s.Pending != nil {
			review, err := a.review(ctx, s)
			if err != nil {
				return nil, err
			}
			reviews = append(reviews, review)
		}
	}
	return reviews, nil
}

// Baselines returns the sources whose open candidate is a baseline or a rebaseline, and is as a run cut it.
func (a *Archive) Baselines(globs []string) []*record.State {
	var states []*record.State
	for _, s := range a.ledger.States {
		if c := s.Pending; c != nil && c.Kind != record.KindChange && !c.Edited && source.Match(globs, s.ID) {
			states = append(states, s)
		}
	}
	return states
}

// Accept moves the default branch to the picked versions, or to none of them if one is not an open candidate. On a
// forge it merges their pull requests; together makes that one pull request for all.
func (a *Archive) Accept(ctx context.Context, picks []Pick, verdict record.Verdict, together bool) ([]Pick, error) {
	// A candidate that was cut just now, in taking in a revert, must be on record before it can be accepted.
	if err := errors.Join(a.transact(ctx, func() error { return nil }), a.forgeDown); err != nil {
		return nil, err
	}
	var states []*record.State
	var accepted []Pick
	chosen := map[*record.State]bool{}
	for _, pick := range picks {
		s, err := a.picked(pick)
		if err != nil {
			return nil, err
		}
		if s.Pending.Edited {
			return nil, fmt.Errorf("%s: the candidate's branch was edited by hand; reject it, and a clean one follows", s.ID)
		}
		if !chosen[s] {
			chosen[s], states, accepted = true, append(states, s), append(accepted, Pick{s.ID, s.Pending.Version})
			together = together || s.Pending.Pull == 0
		}
	}

	var err error
	switch {
	case a.forge == nil:
		err = a.commitAcceptance(ctx, states, verdict)
	case together:
		err = a.mergeTogether(ctx, states, verdict)
	default:
		for i := 0; i < len(states) && err == nil; i++ {
			err = a.merge(ctx, states[i].Pending.Pull, states[i].Pending.Commit, states[i:i+1], verdict)
		}
	}
	if err != nil {
		accepted = nil
	}
	return accepted, errors.Join(err, a.publish(ctx, func() error { return nil }))
}

func (a *Archive) acceptanceCommit(ctx context.Context, states []*record.State, verdict record.Verdict) (record.Object, error) {
	for _, s := range states {
		if err := a.needText(ctx, s.Pending.Text); err != nil {
			return "", err
		}
	}
	return snapshot.Accept(a.home.Store, a.view.Main, states, a.env.signature(a.home.Checkout), verdict)
}

func (a *Archive) commitAcceptance(ctx context.Context, states []*record.State, verdict record.Verdict) error {
	commit, err := a.acceptanceCommit(ctx, states, verdict)
	if err != nil {
		return err
	}
	return a.home.Advance(ctx, a.view, commit)
}

func (a *Archive) mergeTogether(ctx context.Context, states []*record.State, verdict record.Verdict) error {
	commit, err := a.acceptanceCommit(ctx, states, verdict)
	if err != nil {
		return err
	}
	title, body := report.BaselinesPull(states, a.who())
	branch, number, err := a.propose(ctx, "accept", commit, title, body)
	if err != nil {
		return err
	}
	if err := a.merge(ctx, number, commit, states, verdict); err != nil {
		return fmt.Errorf("%w; it stays open for a person to merge", err)
	}
	_ = a.home.Write(ctx, a.view, home.Ref{Name: record.BranchPrefix + branch}) // the forge may have deleted it already
	return nil
}

// propose opens a pull request for a commit that a person asked for.
func (a *Archive) propose(ctx context.Context, purpose string, commit record.Object, title, body string) (branch string, number int, err error) {
	branch = fmt.Sprintf("fineprint/%s/%.12s", purpose, commit)
	if err := a.home.Write(ctx, a.view, home.Ref{Name: record.BranchPrefix + branch, Object: commit}); err != nil {
		return "", 0, err
	}
	number, _, err = a.forge.Open(ctx, record.Proposal{Branch: branch, Base: a.view.Branch, Title: title, Body: body})
	return branch, number, err
}

func (a *Archive) merge(ctx context.Context, number int, head record.Object, states []*record.State, verdict record.Verdict) error {
	var err error
	if verdict == record.Cosmetic {
		err = a.forge.Label(ctx, number, []string{string(record.Cosmetic)})
	}
	if err == nil {
		err = a.forge.Merge(ctx, number, head, snapshot.AcceptMessage(states, verdict, a.who()))
	}
	if err != nil {
		return fmt.Errorf("pull request %d: %w", number, err)
	}
	return nil
}

// Reject turns the picked version down. On a forge it closes its pull request.
func (a *Archive) Reject(ctx context.Context, pick Pick) (Pick, error) {
	s, err := a.picked(pick)
	if err != nil {
		return Pick{}, err
	}
	id, c := s.ID, *s.Pending
	if err := a.onPull(c.Pull, func() error { return a.forge.Reject(ctx, c.Pull) }); err != nil {
		return Pick{}, err
	}
	return Pick{id, c.Version}, a.publish(ctx, func() error {
		if s := a.ledger.Ensure(id); s.Pending != nil && s.Pending.N == c.N {
			a.tracker.Reject(s, a.who(), a.env.now())
		}
		return nil
	})
}

// Reopen undoes the rejection of the picked version.
func (a *Archive) Reopen(ctx context.Context, pick Pick) (Pick, error) {
	s, err := a.state(pick.ID)
	if err != nil {
		return Pick{}, err
	}
	i := slices.IndexFunc(s.Rejected, func(c record.Candidate) bool { return pick.is(c.Version) })
	if i < 0 {
		return Pick{}, fmt.Errorf("%s: version %s is not rejected", s.ID, pick.Version.Short())
	}
	id, c := s.ID, s.Rejected[i]
	if err := a.onPull(c.Pull, func() error { return a.forge.Reopen(ctx, c.Pull) }); err != nil {
		return Pick{}, err
	}
	return Pick{id, c.Version}, a.publish(ctx, func() error {
		a.tracker.Reopen(a.ledger.Ensure(id), c.N, a.who(), a.env.now())
		return nil
	})
}

// onPull acts on a candidate's pull request, if it has one.
func (a *Archive) onPull(number int, act func() error) error {
	switch {
	case number == 0:
		return nil
	case a.forge == nil:
		return fmt.Errorf("this version is reviewed in pull request %d; decide there, or set GITHUB_TOKEN", number)
	}
	return act()
}

// Attest records an editorial check of a source by the person who gives the command.
func (a *Archive) Attest(ctx context.Context, id string, check record.Check) (record.Check, error) {
	check.At, check.By = a.env.now(), a.who()
	err := a.publish(ctx, func() error {
		s, err := a.state(id)
		if err != nil {
			return err
		}
		if a.config.Source(s.ID) == nil {
			return fmt.Errorf("%s has no valid file, so a check would stand for nothing; see fineprint validate", s.ID)
		}
		a.tracker.Attest(s, check)
		check = *s.Check
		return nil
	})
	return check, err
}
