package session

import (
	"context"
	"slices"
	"time"

	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/plan"
)

// clockSkew is far more than the forge's clock can lag behind ours.
const clockSkew = 24 * time.Hour

// takeIn brings what people did since the ledger last looked into it: edits of candidates, closings and reopenings,
// and moves of the default branch.
//
// While the forge does not answer, decisions wait: only it knows who made them.
func (a *Session) takeIn(ctx context.Context) error {
	if err := a.inspectBranches(ctx); err != nil {
		return err
	}
	var pulls []record.Pull
	if a.Forge != nil && a.ForgeDown == nil {
		since := &a.Ledger.Archive.PullsSince
		if since.IsZero() { // none is ours yet, and the repository may have years of others
			*since = a.Env.Now().Add(-clockSkew)
		}
		pulls, a.ForgeDown = a.Forge.Changed(ctx, *since)
	}
	ours := a.ourPulls(pulls)
	for _, p := range ours {
		if a.ForgeDown == nil {
			a.ForgeDown = a.takeInPull(ctx, p)
		}
	}
	if a.ForgeDown != nil {
		return nil
	}
	if err := a.takeInSnapshots(ctx, pulls); err != nil || a.ForgeDown != nil {
		return err
	}

	for _, p := range ours {
		p.noteClosing()
	}
	for _, p := range pulls {
		if p.UpdatedAt.After(a.Ledger.Archive.PullsSince) {
			a.Ledger.Archive.PullsSince = p.UpdatedAt
		}
	}
	return nil
}

// inspectBranches looks into each open candidate's branch that moved.
func (a *Session) inspectBranches(ctx context.Context) error {
	var states []*record.State
	var tips []record.Object
	for _, s := range a.Ledger.States {
		if s.Pending == nil {
			continue
		}
		if tip := plan.Refs(a.View.Refs).Branch(s.ID, s.Pending.N); tip != "" && tip != s.Pending.Commit {
			states, tips = append(states, s), append(tips, tip)
		}
	}
	if err := a.Home.Fetch(ctx, 1, tips...); err != nil {
		return err
	}
	for i, s := range states {
		commit, err := a.Home.Store.Commit(tips[i])
		if err != nil {
			return err
		}
		intact, err := snapshot.Holds(a.Home.Store, commit.Tree, s.ID, s.Pending)
		if err != nil {
			return err
		}
		a.Tracker.Inspect(s, commit.ID, !intact, commit.Author.Name, a.Env.Now())
	}
	return nil
}

// ourPull is the pull request of a source's n-th candidate.
type ourPull struct {
	record.Pull
	state *record.State
	n     int
}

func (a *Session) ourPulls(pulls []record.Pull) []ourPull {
	if len(pulls) == 0 {
		return nil
	}
	var ours []ourPull
	bySlug := plan.BySlug(a.Ledger.States)
	for _, p := range pulls {
		if s, n := bySlug.Numbered(record.CandidatePrefix, p.Branch); s != nil {
			ours = append(ours, ourPull{p, s, n})
		}
	}
	return ours
}

// takeInPull learns of a pull request that a killed run opened, and of a closing or reopening. A merge counts when
// the default branch shows it.
func (a *Session) takeInPull(ctx context.Context, p ourPull) error {
	s := p.state
	if i := slices.IndexFunc(s.Rejected, func(c record.Candidate) bool { return c.N == p.n }); i >= 0 && p.Open {
		s.Rejected[i].Pull = p.Number
		a.Tracker.Reopen(s, p.n, "", p.UpdatedAt)
		return nil
	}
	if s.Pending == nil || s.Pending.N != p.n {
		return nil
	}
	if s.Pending.Pull == 0 {
		a.Tracker.PullOpened(s, p.Number, p.CreatedAt)
	}
	switch {
	case p.Open || p.Merged || p.Number != s.Pending.Pull:
	case p.ClosedByRun: // by a run whose ledger entry is lost
		a.Tracker.Recut(s, a.Env.Now())
	default:
		review, err := a.Forge.Review(ctx, p.Number)
		if err != nil {
			return err
		}
		a.Tracker.Reject(s, review.By, p.ClosedAt)
	}
	return nil
}

// noteClosing keeps an ended candidate's pull request to be closed only while it is open, and not by a person's
// reopening.
func (p ourPull) noteClosing() {
	for i := range p.state.Closing {
		switch c := &p.state.Closing[i]; {
		case c.N != p.n:
		case p.Open && !p.ClosedByRun:
			c.Pull = p.Number
		case c.Pull == p.Number:
			c.Pull = 0
		}
	}
}

// resume lets the ledger go on after a loss: candidates that only their refs remember keep their numbers and evidence.
func (a *Session) resume(ctx context.Context) error {
	now := a.Env.Now()
	a.Tracker.Events = append(a.Tracker.Events, record.Event{
		At: now, Type: record.EventProblem, By: a.Who(),
		Detail: "The ledger was deleted or rewritten, and goes on from here without what was lost.",
	})
	plan.Adopt(a.Ledger.States, a.View.Refs, now)
	return a.Home.KeepLost(ctx, a.View)
}
