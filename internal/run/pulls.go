package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/forge/github"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/plan"
	"fineprint.example/fineprint/internal/view/report"
)

func pullKey(action string, s *record.State, n int) string { return fmt.Sprintln(action, s.ID, n) }

func (p *publication) planPulls() {
	if p.pullsOff {
		return
	}
	work := plan.PullWork(p.ledger.States, p.env.now())
	work.Close = slices.DeleteFunc(work.Close, func(c plan.Close) bool { return p.tried[pullKey("close", c.State, c.Closing.N)] })
	work.Reply = slices.DeleteFunc(work.Reply, func(r plan.Reply) bool { return p.tried[pullKey("reply", r.State, r.Candidate.N)] })
	work.Open = slices.DeleteFunc(work.Open, func(s *record.State) bool { return p.tried[pullKey("open", s, s.Pending.N)] })
	work.Open = work.Open[:min(len(work.Open), max(0, p.config.Settings.MaxPulls-p.opened))]
	p.next.pulls = work
}

func (p *publication) writePulls(ctx context.Context) {
	work := p.next.pulls
	for _, c := range work.Close {
		p.attempt(pullKey("close", c.State, c.Closing.N), c.State.ID, "A pull request could not be closed", func() error {
			return p.closePull(ctx, c.State.ID, c.Closing)
		})
	}
	for _, r := range work.Reply {
		p.attempt(pullKey("reply", r.State, r.Candidate.N), r.State.ID, "A rejection could not be answered", func() error {
			return p.reply(ctx, r.State.ID, r.Candidate)
		})
	}
	if len(work.Open) > 0 {
		p.attempt("label", "", "The label cosmetic could not be made", func() error {
			return p.forge.EnsureLabel(ctx, string(record.Cosmetic))
		})
	}
	for _, s := range work.Open {
		p.attempt(pullKey("open", s, s.Pending.N), s.ID, "A pull request could not be opened", func() error { return p.openPull(ctx, s) })
	}
}

// attempt does one write on the forge, once a run. A refusal that would meet every other write too ends them.
func (p *publication) attempt(key, id, what string, write func() error) {
	if p.tried[key] || p.pullsOff || p.stop.Err() != nil {
		return
	}
	p.tried[key] = true
	err := write()
	if p.pullsOff = errors.Is(err, github.ErrPullsForbidden) || errors.Is(err, github.ErrRateLimited); p.pullsOff {
		id = ""
	}
	p.trouble(id, what, err)
}

// then keeps what a write means for a source, to be applied to the ledger as it will be by then.
func (p *publication) then(id string, apply func(*record.State)) {
	p.outcomes = append(p.outcomes, func() { apply(p.ledger.Ensure(id)) })
}

func (p *publication) closePull(ctx context.Context, id string, closing record.Closing) error {
	err := p.forge.Close(ctx, closing.Pull, report.ClosingNote(closing))
	if err != nil && !errors.Is(err, github.ErrNotFound) {
		return err
	}
	p.then(id, func(s *record.State) {
		for i := range s.Closing {
			if s.Closing[i].N == closing.N {
				s.Closing[i].Pull = 0
			}
		}
	})
	return nil
}

func (p *publication) reply(ctx context.Context, id string, c record.Candidate) error {
	err := p.forge.CommentOnce(ctx, c.Pull, "rejected", report.RejectionReply(c), c.Seen)
	if err != nil && !errors.Is(err, github.ErrNotFound) {
		return err
	}
	p.then(id, func(s *record.State) {
		for i := range s.Rejected {
			s.Rejected[i].Answered = s.Rejected[i].Answered || s.Rejected[i].N == c.N
		}
	})
	return nil
}

func (p *publication) openPull(ctx context.Context, s *record.State) error {
	n := s.Pending.N
	if plan.Refs(p.view.Refs).Branch(s.ID, n) == "" { // its push failed, and that is reported
		return nil
	}
	review, err := p.review(ctx, s)
	if err != nil {
		return err
	}
	proposal := record.Proposal{
		Branch: record.CandidateBranch(s.ID, n), Base: p.view.Branch,
		Title: report.PullTitle(review), Body: report.PullBody(review),
	}
	if src := p.config.Source(s.ID); src != nil {
		proposal.Labels, proposal.Reviewers = src.Labels, src.Reviewers
	}
	p.opened++
	number, warnings, err := p.forge.Open(ctx, proposal)
	for _, warning := range warnings {
		p.env.Note(s.ID + ": " + warning)
		p.warn(s.ID, warning)
	}
	if number != 0 {
		at := p.env.now()
		p.then(s.ID, func(s *record.State) {
			if s.Pending != nil && s.Pending.N == n {
				p.tracker.PullOpened(s, number, at)
				s.Pending.Routed = err == nil
			}
		})
	}
	return err
}

// review gathers what is shown of a source's open candidate.
func (a *Archive) review(ctx context.Context, s *record.State) (report.Review, error) {
	c := s.Pending
	review := report.Review{State: s, Base: a.view.Branch, Links: a.Links()}
	var errAccepted, errProposed error
	review.Accepted, errAccepted = a.text(ctx, s.AcceptedText())
	review.Proposed, errProposed = a.text(ctx, c.Text)
	if c.Follows != nil && c.Follows.Text != c.Text {
		// It only adds to the picture, and is not worth fetching the ledger's history for.
		review.Previous, _ = snapshot.LoadText(a.home.Store, c.Follows.Text)
	}

	picture := func(commit record.Object) record.Object {
		if kept, _ := s.KeptEvidence(commit); kept.Picture {
			return commit
		}
		return ""
	}
	if s.Accepted != nil {
		review.Before = picture(s.Accepted.Evidence)
	}
	review.After = picture(c.Evidence)
	if src := a.config.Source(s.ID); review.After == "" && src != nil && src.Screenshots {
		review.NoPicture = cmp.Or(a.noPicture[s.ID], "No browser took one when the page was read.")
	}
	return review, errors.Join(errAccepted, errProposed)
}
