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
		err = unlessIssuesAreShut(err)
	}
	return r, err
}

// unlessIssuesAreShut drops a refusal by the issues' side of the API. What that side knows of a pull request only adds
// to a decision, which stands without it.
func unlessIssuesAreShut(err error) error {
	if answered(err, http.StatusForbidden, http.StatusNotFound, http.StatusGone) {
		return nil
	}
	return err
}

// mergeCommit asks for the commit that a merge made, which later versions of GitHub's API leave out of a pull request.
func (f *Forge) mergeCommit(ctx context.Context, number int) (record.Object, error) {
	if commit, known := f.mergeCommits[number]; known {
		return commit, nil
	}
	events, err := list(ctx, f.api, onPulls, func(page gh.ListOptions) ([]*gh.IssueEvent, *gh.Response, error) {
		return f.api.Issues.ListIssueEvents(ctx, f.owner, f.name, number, &page)
	})
	if err = unlessIssuesAreShut(err); err != nil {
		return "", err
	}
	f.mergeCommits[number] = ""
	for _, e := range events {
		if e.GetEvent() == "merged" {
			f.mergeCommits[number] = record.Object(e.GetCommitID())
		}
	}
	return f.mergeCommits[number], nil
}

type review struct {
	gh.PullRequestReview
	Dismissed bool `json:"dismissed"` // Gitea's; GitHub changes the state
}

// reviews returns the reviews of a pull request, oldest first.
func (f *Forge) reviews(ctx context.Context, number int) ([]review, error) {
	return list(ctx, f.api, onPulls, untypedList[review](ctx, f.api, f.path("pulls/%d/reviews", number), nil))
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
		issue, err := read(ctx, f.api, onPulls, func() (*gh.Issue, *gh.Response, error) {
			return f.api.Issues.Get(ctx, f.owner, f.name, closed.Number)
		})
		return issue.GetClosedBy().GetLogin(), err
	}
	type event struct {
		Type string   `json:"type"`
		User *gh.User `json:"user"`
	}
	query := url.Values{"since": {closed.ClosedAt.Add(-time.Minute).Format(time.RFC3339)}}
	events, err := list(ctx, f.api, onPulls, untypedList[event](ctx, f.api, f.path("issues/%d/timeline", closed.Number), query))
	for _, e := range slices.Backward(events) {
		if e.Type == "close" {
			return e.User.GetLogin(), err
		}
	}
	return "", err
}
