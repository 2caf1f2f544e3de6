package run

import (
	"context"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/words"
)

// Reviews returns the open candidates of the given sources, or of all.
func (a *Archive) Reviews(ctx context.Context, ids ...string) ([]words.Review, error) {
	states := a.Ledger.States
	if len(ids) > 0 {
		states = make([]*record.State, len(ids))
	}
	for i, id := range ids {
		var err error
		if states[i], err = a.State(id); err != nil {
			return nil, err
		}
	}
	var reviews []words.Review
	for _, s := range states {
		if s.Pending != nil {
			review, err := a.Review(ctx, s)
			if err != nil {
				return nil, err
			}
			reviews = append(reviews, review)
		}
	}
	return reviews, nil
}
