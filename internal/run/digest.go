package run

import (
	"context"
	"slices"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/review/plan"
	"fineprint.example/fineprint/internal/review/track"
)

func (p *publication) desk() plan.Desk {
	now := p.env.now()
	return plan.Desk{
		Archive: &p.ledger.Archive, States: p.ledger.States, Config: p.config, Now: now,
		Renewing: func(s *record.State) bool {
			src := p.config.Source(s.ID)
			return src != nil && track.Renewing(s, src, p.keys[s.ID], now)
		},
	}
}

// planDigest cuts a digest on the day's first run, and on a later one with news.
func (p *publication) planDigest(ctx context.Context) error {
	if !p.digests {
		return nil
	}
	if err := p.noticeClaims(ctx); err != nil {
		return err
	}
	desk, archive := p.desk(), &p.ledger.Archive
	for _, s := range p.ledger.States {
		if !s.Removed {
			p.tracker.Events = append(p.tracker.Events, claim.Warnings(s, desk.Now, desk.Renewing(s))...)
		}
	}
	p.gatherNews()
	p.tracker.Events = append(p.tracker.Events, desk.Untold(p.allProblems())...)
	p.gatherNews()

	onForge := p.forge != nil || archive.Issue != nil
	recipients := plan.Recipients(p.config)
	heard := onForge || len(recipients) > 0 || p.learned() // else only this terminal would, and nothing is recorded
	scheduled := p.cut == nil && heard && (desk.NewDay() || p.config.Settings.DigestEveryRun)
	// Trouble in delivering this run's digest waits for the next run's.
	news := slices.ContainsFunc(archive.News, func(e record.Event) bool { return p.cut == nil || e.Type != record.EventProblem })
	if scheduled || news {
		p.next.cut, p.dirty = new(desk.Cut(onForge)), true
	}

	archive.Outbox = slices.DeleteFunc(archive.Outbox, func(d record.Delivery) bool {
		return d.To.Channel != record.ChannelForge && recipients[d.To] == nil && len(p.config.Problems) == 0
	})
	for _, d := range archive.Outbox {
		reachable := d.To.Channel != record.ChannelForge || p.forge != nil && p.forgeDown == nil
		if reachable && !p.tried[recipientKey(d.To)] {
			p.next.deliveries = append(p.next.deliveries, d)
		}
	}
	return nil
}

// allProblems returns those met in publishing, and those that belong to no source's read.
func (p *publication) allProblems() []record.Event {
	problems := slices.Clone(p.problems)
	add := func(detail string) {
		problems = append(problems, record.Event{At: p.env.now(), Type: record.EventProblem, Detail: detail})
	}
	for _, problem := range p.config.Problems {
		if problem.Source == "" {
			add(problem.Error() + ".")
		}
	}
	if p.forgeDown != nil {
		add("Merges and closings wait to be taken in: " + p.forgeDown.Error() + ".")
	}
	return problems
}

// shown returns the digest for the terminal: the one that was cut, or else what there is to say of this run.
func (p *publication) shown(counts record.Counts) record.Digest {
	if p.cut != nil {
		return *p.cut
	}
	digest := record.Digest{At: p.env.now()}
	if p.ledger != nil {
		digest = p.desk().Draft(func(string) bool { return true })
	}
	digest.Counts = counts
	return digest
}
