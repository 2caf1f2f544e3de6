package session

import (
	"cmp"
	"context"

	"fineprint.example/fineprint/internal/record"
)

type legacy struct {
	noPicture map[string]string
	Fault     error
	Dirty     bool
}

// MeasureText does nothing.
func (a *Session) MeasureText(context.Context, record.Object, record.Object, record.Text) (none record.Summary) {
	return none
}

// Fail keeps the first fault of the store. Nothing is written after one.
func (a *Session) Fail(err error) {
	a.fetching.Lock()
	defer a.fetching.Unlock()
	a.Fault = cmp.Or(a.Fault, err)
}

// NotePicture does nothing.
func (a *Session) NotePicture(_, _ string) {}

// CandidateID names a candidate.
type CandidateID struct {
	Source string
	N      int
}

// ProposedIn indexes candidates.
func ProposedIn(events []record.Event) map[CandidateID]*record.Sighting {
	proposed := map[CandidateID]*record.Sighting{}
	for _, e := range events {
		if e.Type == record.EventProposed {
			proposed[CandidateID{e.Source, e.N}] = e.Sighting
		}
	}
	return proposed
}
