package session

import (
	"context"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/archive/ledger"
	"fineprint.example/fineprint/internal/record"
)

func (a *Session) History(ctx context.Context) (ledger.History, error) {
	if err := a.Home.Fetch(ctx, 0, a.View.Ledger()); err != nil {
		return nil, err
	}
	return ledger.ReadHistory(a.Home.Store, a.View.Ledger())
}

// Events returns all that happened to a source, or to all for the empty id, with what is not recorded yet.
func (a *Session) Events(ctx context.Context, id string) ([]record.Event, error) {
	history, err := a.History(ctx)
	if err != nil {
		return nil, err
	}
	events, err := history.Events(id)
	for _, e := range a.Tracker.Events {
		if id == "" || e.Source == id {
			events = append(events, e)
		}
	}
	return events, err
}

// Evidence opens one of a source's evidence commits. One that was pruned, or whose ref is gone, is ErrNotKept.
func (a *Session) Evidence(ctx context.Context, s *record.State, commit record.Object) (evidence.Stored, error) {
	kept, ok := s.KeptEvidence(commit)
	if !ok || a.View.Refs[record.EvidenceRef(s.ID, kept.N)] != commit {
		return evidence.Stored{}, evidence.ErrNotKept
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.Home.Fetch(ctx, 1, commit); err != nil {
		return evidence.Stored{}, err
	}
	return evidence.Open(a.Home.Store, commit)
}

// FetchEvidence makes the wanted evidence readable in one fetch, and returns the commits whose refs are as recorded.
func (a *Session) FetchEvidence(ctx context.Context, wanted func(record.Evidence) bool) (map[record.Object]bool, error) {
	var commits []record.Object
	present := map[record.Object]bool{}
	for _, s := range a.Ledger.States {
		for _, e := range s.Evidence {
			if wanted(e) && !present[e.Commit] && a.View.Refs[record.EvidenceRef(s.ID, e.N)] == e.Commit {
				commits, present[e.Commit] = append(commits, e.Commit), true
			}
		}
	}
	return present, a.Home.Fetch(ctx, 1, commits...)
}
