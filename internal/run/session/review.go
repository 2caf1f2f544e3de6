package session

import (
	"cmp"
	"context"
	"errors"

	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/words"
)

// Review gathers what is shown of a source's open candidate.
func (a *Session) Review(ctx context.Context, s *record.State) (words.Review, error) {
	c := s.Pending
	review := words.Review{State: s, Base: a.View.Branch, Links: a.Links()}
	var errAccepted, errProposed error
	review.Accepted, errAccepted = a.Text(ctx, s.AcceptedText())
	review.Proposed, errProposed = a.Text(ctx, c.Text)
	if c.Follows != nil && c.Follows.Text != c.Text {
		// It only adds to the picture, and is not worth fetching the ledger's history for.
		review.Previous, _ = snapshot.LoadText(a.Home.Store, c.Follows.Text)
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
	if src := a.Config.Source(s.ID); review.After == "" && src != nil && src.Screenshots {
		review.NoPicture = cmp.Or(a.noPicture[s.ID], "No browser took one when the page was read.")
	}
	return review, errors.Join(errAccepted, errProposed)
}
