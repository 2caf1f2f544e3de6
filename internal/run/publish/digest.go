package publish

import (
	"context"
	"slices"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/review/plan"
	"fineprint.example/fineprint/internal/review/track"
)

func (p *publication) desk() plan.Desk {
	now := p.Env.Now()
	return plan.Desk{
		Archive: &p.Ledger.Archive, States: p.Ledger.States, Config: p.Config, Now: now,
		Renewing: func(s *record.State) bool {
			src := p.Config.Source(s.ID)
			return src != nil && track.Renewing(s, src, p.Keys[s.ID], now)
		},
	}
}

// planDigest cuts a digest on the day's first run, and on a later one with news.
func (p *publication) planDigest(ctx context.Context) error {
	if !p.digests {
		return nil
	}
	if err := p.NoticeClaims(ctx); err != nil {
		return err
	}
	desk, archive := p.desk(), &p.Ledger.Archive
	for _, s := range p.Ledger.States {
		if !s.Removed {
			p.Tracker.Events = append(p.Tracker.Events, claim.Warnings(s, desk.Now, desk.Renewing(s))...)
		}
	}
	p.GatherNews()
	p.Tracker.Events = append(p.Tracker.Events, desk.Untold(p.allProblems())...)
	p.GatherNews()

	onForge := p.Forge != nil || archive.Issue != nil
	recipients := plan.Recipients(p.Config)
	heard := onForge || len(recipients) > 0 || p.Learned() // else only this terminal would, and nothing is recorded
	scheduled := p.cut == nil && heard && (desk.NewDay() || p.Config.Settings.DigestEveryRun)
	// Trouble in delivering this run's digest waits for the next run's.
	news := slices.ContainsFunc(archive.News, func(e record.Event) bool { return p.cut == nil || e.Type != record.EventProblem })
	if scheduled || news {
		p.next.cut, p.Dirty = new(desk.Cut(onForge)), true
	}

	archive.Outbox = slices.DeleteFunc(archive.Outbox, func(d record.Delivery) bool {
		return d.To.Channel != record.ChannelForge && recipients[d.To] == nil && len(p.Config.Problems) == 0
	})
	for _, d := range archive.Outbox {
		reachable := d.To.Channel != record.ChannelForge || p.Forge != nil && p.ForgeDown == nil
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
		problems = append(problems, record.Event{At: p.Env.Now(), Type: record.EventProblem, Detail: detail})
	}
	for _, problem := range p.Config.Problems {
		if problem.Source == "" {
			add(problem.Error() + ".")
		}
	}
	if p.ForgeDown != nil {
		add("Merges and closings wait to be taken in: " + p.ForgeDown.Error() + ".")
	}
	return problems
}

// Shown returns the digest for the terminal: the one that was cut, or else what there is to say of this run.
func (p *publication) Shown(counts record.Counts) record.Digest {
	if p.cut != nil {
		return *p.cut
	}
	digest := record.Digest{At: p.Env.Now()}
	if p.Ledger != nil {
		digest = p.desk().Draft(func(string) bool { return true })
	}
	digest.Counts = counts
	return digest
}
