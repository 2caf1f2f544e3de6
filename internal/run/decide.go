package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fineprint.example/fineprint/internal/archive/home"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/run/publish"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/view/markdown"
)

// picked returns the source whose open candidate the pick names.
func (a *Archive) picked(pick session.Pick) (*record.State, error) {
	s, err := a.State(pick.ID)
	switch {
	case err != nil:
		return nil, err
	case s.Pending != nil && pick.Is(s.Pending.Version):
		return s, nil
	case s.Accepted != nil && pick.Is(s.Accepted.Version):
		return nil, fmt.Errorf("%s: version %s is accepted already", s.ID, pick.Version.Short())
	case slices.ContainsFunc(s.Rejected, func(c record.Candidate) bool { return pick.Is(c.Version) }):
		return nil, fmt.Errorf("%s: version %s was rejected; undo that with fineprint reject --undo", s.ID, pick.Version.Short())
	case s.Pending == nil:
		return nil, fmt.Errorf("%s has no open candidate", s.ID)
	}
	return nil, fmt.Errorf("%s: version %s is not the open candidate, which is %s; read it with fineprint diff",
		s.ID, pick.Version.Short(), s.Pending.Version.Short())
}

// Baselines returns the sources whose open candidate is a baseline or a rebaseline, and is as a run cut it.
func (a *Archive) Baselines(globs []string) []*record.State {
	var states []*record.State
	for _, s := range a.Ledger.States {
		if c := s.Pending; c != nil && c.Kind != record.KindChange && !c.Edited && source.Match(globs, s.ID) {
			states = append(states, s)
		}
	}
	return states
}

// Accept moves the default branch to the picked versions, or to none of them if one is not an open candidate. On a
// forge it merges their pull requests; together makes that one pull request for all.
func (a *Archive) Accept(ctx context.Context, picks []session.Pick, verdict record.Verdict, together bool) ([]session.Pick, error) {
	// A candidate that was cut just now, in taking in a revert, must be on record before it can be accepted.
	if err := errors.Join(a.Transact(ctx, func() error { return nil }), a.ForgeDown); err != nil {
		return nil, err
	}
	var states []*record.State
	var accepted []session.Pick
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
			chosen[s], states, accepted = true, append(states, s), append(accepted, session.Pick{s.ID, s.Pending.Version})
			together = together || s.Pending.Pull == 0
		}
	}

	var err error
	switch {
	case a.Forge == nil:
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
	return accepted, errors.Join(err, publish.Change(ctx, a.Session, func() error { return nil }))
}

func (a *Archive) acceptanceCommit(ctx context.Context, states []*record.State, verdict record.Verdict) (record.Object, error) {
	for _, s := range states {
		if err := a.NeedText(ctx, s.Pending.Text); err != nil {
			return "", err
		}
	}
	return snapshot.Accept(a.Home.Store, a.View.Main, states, a.Env.Signature(a.Home.Checkout), verdict)
}

func (a *Archive) commitAcceptance(ctx context.Context, states []*record.State, verdict record.Verdict) error {
	commit, err := a.acceptanceCommit(ctx, states, verdict)
	if err != nil {
		return err
	}
	return a.Home.Advance(ctx, a.View, commit)
}

func (a *Archive) mergeTogether(ctx context.Context, states []*record.State, verdict record.Verdict) error {
	commit, err := a.acceptanceCommit(ctx, states, verdict)
	if err != nil {
		return err
	}
	title, body := markdown.BaselinesPull(states, a.Who())
	branch, number, err := a.propose(ctx, "accept", commit, title, body)
	if err != nil {
		return err
	}
	if err := a.merge(ctx, number, commit, states, verdict); err != nil {
		return fmt.Errorf("%w; it stays open for a person to merge", err)
	}
	_ = a.Home.Write(ctx, a.View, home.Ref{Name: record.BranchPrefix + branch}) // the forge may have deleted it already
	return nil
}

// propose opens a pull request for a commit that a person asked for.
func (a *Archive) propose(ctx context.Context, purpose string, commit record.Object, title, body string) (branch string, number int, err error) {
	branch = fmt.Sprintf("fineprint/%s/%.12s", purpose, commit)
	if err := a.Home.Write(ctx, a.View, home.Ref{Name: record.BranchPrefix + branch, Object: commit}); err != nil {
		return "", 0, err
	}
	number, _, err = a.Forge.Open(ctx, record.Proposal{Branch: branch, Base: a.View.Branch, Title: title, Body: body})
	return branch, number, err
}

func (a *Archive) merge(ctx context.Context, number int, head record.Object, states []*record.State, verdict record.Verdict) error {
	var err error
	if verdict == record.Cosmetic {
		err = a.Forge.Label(ctx, number, []string{string(record.Cosmetic)})
	}
	if err == nil {
		err = a.Forge.Merge(ctx, number, head, snapshot.AcceptMessage(states, verdict, a.Who()))
	}
	if err != nil {
		return fmt.Errorf("pull request %d: %w", number, err)
	}
	return nil
}

// Reject turns the picked version down. On a forge it closes its pull request.
func (a *Archive) Reject(ctx context.Context, pick session.Pick) (session.Pick, error) {
	s, err := a.picked(pick)
	if err != nil {
		return session.Pick{}, err
	}
	id, c := s.ID, *s.Pending
	if err := a.onPull(c.Pull, func() error { return a.Forge.Reject(ctx, c.Pull) }); err != nil {
		return session.Pick{}, err
	}
	return session.Pick{id, c.Version}, publish.Change(ctx, a.Session, func() error {
		if s := a.Ledger.Ensure(id); s.Pending != nil && s.Pending.N == c.N {
			a.Tracker.Reject(s, a.Who(), a.Env.Now())
		}
		return nil
	})
}

// Reopen undoes the rejection of the picked version.
func (a *Archive) Reopen(ctx context.Context, pick session.Pick) (session.Pick, error) {
	s, err := a.State(pick.ID)
	if err != nil {
		return session.Pick{}, err
	}
	i := slices.IndexFunc(s.Rejected, func(c record.Candidate) bool { return pick.Is(c.Version) })
	if i < 0 {
		return session.Pick{}, fmt.Errorf("%s: version %s is not rejected", s.ID, pick.Version.Short())
	}
	id, c := s.ID, s.Rejected[i]
	if err := a.onPull(c.Pull, func() error { return a.Forge.Reopen(ctx, c.Pull) }); err != nil {
		return session.Pick{}, err
	}
	return session.Pick{id, c.Version}, publish.Change(ctx, a.Session, func() error {
		a.Tracker.Reopen(a.Ledger.Ensure(id), c.N, a.Who(), a.Env.Now())
		return nil
	})
}

// onPull acts on a candidate's pull request, if it has one.
func (a *Archive) onPull(number int, act func() error) error {
	switch {
	case number == 0:
		return nil
	case a.Forge == nil:
		return fmt.Errorf("this version is reviewed in pull request %d; decide there, or set GITHUB_TOKEN", number)
	}
	return act()
}

// Attest records an editorial check of a source by the person who gives the command.
func (a *Archive) Attest(ctx context.Context, id string, check record.Check) (record.Check, error) {
	check.At, check.By = a.Env.Now(), a.Who()
	err := publish.Change(ctx, a.Session, func() error {
		s, err := a.State(id)
		if err != nil {
			return err
		}
		if a.Config.Source(s.ID) == nil {
			return fmt.Errorf("%s has no valid file, so a check would stand for nothing; see fineprint validate", s.ID)
		}
		a.Tracker.Attest(s, check)
		check = *s.Check
		return nil
	})
	return check, err
}
