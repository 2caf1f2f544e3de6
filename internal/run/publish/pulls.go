package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fineprint.example/fineprint/internal/forge/github"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/plan"
	"fineprint.example/fineprint/internal/view/markdown"
)

func pullKey(action string, s *record.State, n int) string { return fmt.Sprintln(action, s.ID, n) }

func (p *publication) planPulls() {
	if p.pullsOff {
		return
	}
	work := plan.PullWork(p.Ledger.States, p.Env.Now())
	work.Close = slices.DeleteFunc(work.Close, func(c plan.Close) bool { return p.tried[pullKey("close", c.State, c.Closing.N)] })
	work.Reply = slices.DeleteFunc(work.Reply, func(r plan.Reply) bool { return p.tried[pullKey("reply", r.State, r.Candidate.N)] })
	work.Open = slices.DeleteFunc(work.Open, func(s *record.State) bool { return p.tried[pullKey("open", s, s.Pending.N)] })
	work.Open = work.Open[:min(len(work.Open), max(0, p.Config.Settings.MaxPulls-p.opened))]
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
			return p.Forge.EnsureLabel(ctx, string(record.Cosmetic))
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
	p.outcomes = append(p.outcomes, func() { apply(p.Ledger.Ensure(id)) })
}

func (p *publication) closePull(ctx context.Context, id string, closing record.Closing) error {
	err := p.Forge.Close(ctx, closing.Pull, markdown.ClosingNote(closing))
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
	err := p.Forge.CommentOnce(ctx, c.Pull, "rejected", markdown.RejectionReply(c), c.Seen)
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
	if plan.Refs(p.View.Refs).Branch(s.ID, n) == "" { // its push failed, and that is reported
		return nil
	}
	review, err := p.Review(ctx, s)
	if err != nil {
		return err
	}
	proposal := record.Proposal{
		Branch: record.CandidateBranch(s.ID, n), Base: p.View.Branch,
		Title: markdown.PullTitle(review), Body: markdown.PullBody(review),
	}
	if src := p.Config.Source(s.ID); src != nil {
		proposal.Labels, proposal.Reviewers = src.Labels, src.Reviewers
	}
	p.opened++
	number, warnings, err := p.Forge.Open(ctx, proposal)
	for _, warning := range warnings {
		p.Env.Note(s.ID + ": " + warning)
		p.warn(s.ID, warning)
	}
	if number != 0 {
		at := p.Env.Now()
		p.then(s.ID, func(s *record.State) {
			if s.Pending != nil && s.Pending.N == n {
				p.Tracker.PullOpened(s, number, at)
				s.Pending.Routed = err == nil
			}
		})
	}
	return err
}
