package session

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
	"fineprint.example/fineprint/internal/review/track"
	"fineprint.example/fineprint/internal/view/markdown"
	"fineprint.example/fineprint/internal/view/metrics"
	"fineprint.example/fineprint/internal/view/words"
)

// replays is how often a change is tried while other runs keep writing first.
const replays = 40

// Transact applies change to the ledger as it is now, and records the result. Where another run wrote first, change
// is applied again to that run's ledger, so it must alter nothing but the ledger and its own results.
func (a *Session) Transact(ctx context.Context, change func() error) error {
	for attempt := 1; ; attempt++ {
		if !a.Current {
			if err := a.refresh(ctx); err != nil {
				return err
			}
		}
		a.Current = false
		err := change()
		if err == nil {
			err = a.save(ctx)
		}
		if err == nil {
			return nil
		}
		a.Ledger = nil
		if !errors.Is(err, git.ErrStale) || attempt == replays {
			return err
		}
		if err := a.Env.Sleep(ctx, rand.N(time.Duration(attempt)*100*time.Millisecond)); err != nil {
			return err
		}
	}
}

// readPatterns applies each claim's pattern to the texts that it has not seen.
func (a *Session) readPatterns(ctx context.Context) error {
	for _, c := range a.Tracker.Comparisons() {
		if !c.Margin {
			a.Tracker.Summarize(c, a.measure(ctx, c.Before, c.After))
		}
	}
	now, load := a.Env.Now(), func(object record.Object) (record.Text, error) { return a.Text(ctx, object) }
	for _, s := range a.Ledger.States {
		if s.Removed {
			continue
		}
		mismatches, err := claim.ReadPatterns(s, now, load)
		if err != nil {
			return err
		}
		a.Tracker.Events = append(a.Tracker.Events, mismatches...)
	}
	return nil
}

// NoticeClaims records what became of each claim by now.
func (a *Session) NoticeClaims(ctx context.Context) error {
	err, now := a.readPatterns(ctx), a.Env.Now()
	for _, s := range a.Ledger.States {
		if !s.Removed {
			a.Tracker.Events = append(a.Tracker.Events, claim.Lapses(s, now)...)
		}
	}
	return err
}

// GatherNews hands the events that it has not seen yet to the next digest.
func (a *Session) GatherNews() {
	for _, e := range a.Tracker.Events[a.gathered:] {
		if plan.IsNews(e) {
			e.Sighting = nil // no digest shows it
			a.Ledger.Archive.News = append(a.Ledger.Archive.News, e)
		}
	}
	a.gathered = len(a.Tracker.Events)
}

// Learned reports whether there is anything to record.
func (a *Session) Learned() bool {
	return a.Dirty || len(a.Tracker.Events) > 0 || len(a.Tracker.Reads) > 0
}

// save writes the evidence of new candidates, and then the ledger.
func (a *Session) save(ctx context.Context) error {
	if err := errors.Join(a.NoticeClaims(ctx), a.Fault); err != nil || !a.Learned() {
		return err
	}
	a.GatherNews()
	if err := a.writeEvidence(ctx); err != nil {
		return err
	}
	now := a.Env.Now()
	commit, err := a.Ledger.Append(ledger.Addition{
		At: now, Events: a.Tracker.Events, Reads: a.Tracker.Reads, Headline: headline(a.Tracker.Reads), Stamp: a.stamper(ctx),
		Views: func() ledger.Views {
			a.Moved = true
			status := claim.Status(a.Ledger.States, now)
			return ledger.Views{Status: status, Board: []byte(markdown.Board(status, a.Links(), 0)), Metrics: metrics.Text(status)}
		},
	})
	if err != nil {
		return err
	}
	if err := a.Home.WriteLedger(ctx, a.View, commit); err != nil {
		if push, refused := errors.AsType[*git.PushError](err); refused && !push.Stale {
			return errors.Join(err, a.findRefusedText(ctx))
		}
		return err
	}
	a.Tracker, a.gathered, a.Dirty, a.proposed = track.Tracker{}, 0, false, nil
	return nil
}

func headline(reads []record.ReadEntry) string {
	if len(reads) == 0 {
		return ""
	}
	var counts record.Counts
	for _, read := range reads {
		counts.Add(read.Outcome)
	}
	return words.Headline(counts)
}

// stampTimeout is all that an authority which is down can cost a run.
const stampTimeout = 5 * time.Second

// stamper returns what gets time-stamp tokens, or nil where none are wanted.
func (a *Session) stamper(ctx context.Context) func(seal []byte) []byte {
	url := a.Config.Settings.TimestampURL
	if url == "" {
		return nil
	}
	return func(seal []byte) []byte {
		if a.stampDown {
			return nil
		}
		ctx, cancel := context.WithTimeout(ctx, stampTimeout)
		defer cancel()
		token, err := timestamp.Request(ctx, a.Env.HTTP, url, seal)
		if a.stampDown = err != nil; a.stampDown {
			a.Env.Note("no time-stamp token now, a later run asks again: " + err.Error())
			return nil
		}
		return token
	}
}
