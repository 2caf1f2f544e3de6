package run

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/ledger"
	"fineprint.example/fineprint/internal/forge/timestamp"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/review/plan"
)

// replays is how often a change is tried while other runs keep writing first.
const replays = 40

// transact applies change to the ledger as it is now, and records the result. Where another run wrote first, change
// is applied again to that run's ledger, so it must alter nothing but the ledger and its own results.
func (a *Archive) transact(ctx context.Context, change func() error) error {
	for attempt := 1; ; attempt++ {
		if !a.current {
			if err := a.refresh(ctx); err != nil {
				return err
			}
		}
		a.current = false
		err := change()
		if err == nil {
			err = a.save(ctx)
		}
		if err == nil {
			return nil
		}
		a.ledger = nil
		if !errors.Is(err, git.ErrStale) || attempt == replays {
			return err
		}
		if err := a.env.Sleep(ctx, rand.N(time.Duration(attempt)*100*time.Millisecond)); err != nil {
			return err
		}
	}
}

// readPatterns applies each claim's pattern to the texts that it has not seen.
func (a *Archive) readPatterns(ctx context.Context) error {
	now, load := a.env.now(), func(object record.Object) (record.Text, error) { return a.text(ctx, object) }
	for _, s := range a.ledger.States {
		if s.Removed {
			continue
		}
		mismatches, err := claim.ReadPatterns(s, now, load)
		if err != nil {
			return err
		}
		a.tracker.Events = append(a.tracker.Events, mismatches...)
	}
	return nil
}

// noticeClaims records what became of each claim by now.
func (a *Archive) noticeClaims(ctx context.Context) error {
	err, now := a.readPatterns(ctx), a.env.now()
	for _, s := range a.ledger.States {
		if !s.Removed {
			a.tracker.Events = append(a.tracker.Events, claim.Lapses(s, now)...)
		}
	}
	return err
}

// gatherNews hands the events that it has not seen yet to the next digest.
func (a *Archive) gatherNews() {
	for _, e := range a.tracker.Events[a.gathered:] {
		if plan.IsNews(e) {
			e.Sighting = nil // no digest shows it
			a.ledger.Archive.News = append(a.ledger.Archive.News, e)
		}
	}
	a.gathered = len(a.tracker.Events)
}

// learned reports whether there is anything to record.
func (a *Archive) learned() bool {
	return a.dirty || len(a.tracker.Events) > 0 || len(a.tracker.Reads) > 0
}

// save writes the evidence of new candidates, and then the ledger.
func (a *Archive) save(ctx context.Context) error {
	if err := errors.Join(a.noticeClaims(ctx), a.fault); err != nil || !a.learned() {
		return err
	}
	a.gatherNews()
	if err := a.writeEvidence(ctx); err != nil {
		return err
	}
	now := a.env.now()
	commit, err := a.ledger.Append(ledger.Addition{
		At: now, Events: a.tracker.Events, Reads: a.tracker.Reads, Links: a.Links(), Stamp: a.stamper(ctx),
		Status: func() record.Status {
			a.moved = true
			return claim.Status(a.ledger.States, now)
		},
	})
	if err != nil {
		return err
	}
	if err := a.home.WriteLedger(ctx, a.view, commit); err != nil {
		if push, refused := errors.AsType[*git.PushError](err); refused && !push.Stale {
			return errors.Join(err, a.findRefusedText(ctx))
		}
		return err
	}
	a.tracker.Events, a.tracker.Reads, a.gathered, a.dirty, a.proposed = nil, nil, 0, false, nil
	return nil
}

// stampTimeout is all that an authority which is down can cost a run.
const stampTimeout = 5 * time.Second

// stamper returns what gets time-stamp tokens, or nil where none are wanted.
func (a *Archive) stamper(ctx context.Context) func(seal []byte) []byte {
	url := a.config.Settings.TimestampURL
	if url == "" {
		return nil
	}
	return func(seal []byte) []byte {
		if a.stampDown {
			return nil
		}
		ctx, cancel := context.WithTimeout(ctx, stampTimeout)
		defer cancel()
		token, err := timestamp.Request(ctx, a.env.HTTP, url, seal)
		if a.stampDown = err != nil; a.stampDown {
			a.env.Note("no time-stamp token now, a later run asks again: " + err.Error())
			return nil
		}
		return token
	}
}
