package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"fineprint.example/fineprint/internal/record"
)

// Review returns a pull request with who merged or closed it and, if it was merged, who had approved it by then.
func (f *Forge) Review(ctx context.Context, number int) (record.Review, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	p, err := f.pull(ctx, number)
	if err != nil {
		return record.Review{}, err
	}
	r := record.Review{Pull: f.pullOf(p)}
	switch {
	case r.Merged:
		r.By = p.GetMergedBy().GetLogin()
		r.Approvers, err = f.approvers(ctx, r.Pull)
	case !r.Open:
		r.By, err = f.closer(ctx, r.Pull)
		// The name is on the issues' side of the API, which may be shut. The decision stands without it.
		if answered(err, http.StatusForbidden, http.StatusNotFound, http.StatusGone) {
			err = nil
		}
	}
	return r, err
}

type review struct {
	gh.PullRequestReview
	Dismissed bool `json:"dismissed"` // Gitea's; GitHub changes the state
}

// reviews returns the reviews of a pull request, oldest first.
func (f *Forge) reviews(ctx context.Context, number int) ([]review, error) {
	return list[review](ctx, f.api, onPulls, f.path("pulls/%d/reviews", number), nil)
}

func (f *Forge) approvers(ctx context.Context, merged record.Pull) ([]string, error) {
	reviews, err := f.reviews(ctx, merged.Number)
	var approvers []string
	for _, r := range reviews {
		login := r.GetUser().GetLogin()
		if login == "" || r.GetSubmittedAt().After(merged.ClosedAt) {
			continue
		}
		// A mere comment leaves its author's verdict standing.
		switch state := r.GetState(); state {
		case "APPROVED", "CHANGES_REQUESTED", "REQUEST_CHANGES", "DISMISSED":
			approvers = slices.DeleteFunc(approvers, func(name string) bool { return name == login })
			if state == "APPROVED" && !r.Dismissed {
				approvers = append(approvers, login)
			}
		}
	}
	slices.Sort(approvers)
	return approvers, err
}

func (f *Forge) closer(ctx context.Context, closed record.Pull) (string, error) {
	if !f.site.gitea {
		var issue gh.Issue
		err := f.api.get(ctx, onPulls, f.path("issues/%d", closed.Number), &issue)
		return issue.GetClosedBy().GetLogin(), err
	}
	type event struct {
		Type string   `json:"type"`
		User *gh.User `json:"user"`
	}
	query := url.Values{"since": {closed.ClosedAt.Add(-time.Minute).Format(time.RFC3339)}}
	events, err := list[event](ctx, f.api, onPulls, f.path("issues/%d/timeline", closed.Number), query)
	for _, e := range slices.Backward(events) {
		if e.Type == "close" {
			return e.User.GetLogin(), err
		}
	}
	return "", err
}
