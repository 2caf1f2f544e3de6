package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"fineprint.example/fineprint/internal/record"
)

// Open opens a pull request. If the branch has one already, in whatever state, that one is returned, and while it is
// open its labels and reviewers are completed. A label or reviewer that the forge refuses is a warning.
//
// A number that comes with an error is of a pull request that still lacks something: call Open again later.
func (f *Forge) Open(ctx context.Context, p record.Proposal) (number int, warnings []string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// Better none than one that its reviewers do not hear of: one write each to open, label and ask.
	if err := f.api.afford(onPulls, 3); err != nil {
		return 0, nil, err
	}
	pull, err := f.pullFor(ctx, p)
	existed := pull != nil
	if err == nil && !existed {
		pull, err = f.create(ctx, p)
	}
	if err != nil {
		return 0, nil, err
	}
	number = pull.GetNumber()
	if pull.GetState() != "open" {
		return number, nil, nil
	}

	refusals, err := f.label(ctx, number, without(p.Labels, f.pullOf(pull).Labels))
	if err == nil {
		var more []error
		more, err = f.askReviewers(ctx, pull, p.Reviewers, existed)
		refusals = append(refusals, more...)
	}
	for _, refusal := range refusals {
		warnings = append(warnings, refusal.Error())
	}
	return number, warnings, err
}

// pullFor returns the pull request of a proposal's branch, an open one before others, or nil.
func (f *Forge) pullFor(ctx context.Context, p record.Proposal) (*gh.PullRequest, error) {
	var pulls []*gh.PullRequest
	var err error
	if f.site.gitea {
		pulls = []*gh.PullRequest{{}}
		err = f.api.get(ctx, onPulls, f.path("pulls/%s/%s", url.PathEscape(p.Base), url.PathEscape(p.Branch)), pulls[0])
		if errors.Is(err, ErrNotFound) {
			return nil, nil
		}
	} else {
		query := url.Values{"state": {"all"}, "head": {f.remote.owner + ":" + p.Branch}}
		pulls, err = list[*gh.PullRequest](ctx, f.api, onPulls, f.path("pulls"), query)
	}
	if err != nil {
		return nil, err
	}
	var best *gh.PullRequest
	for _, pull := range pulls {
		if f.pullOf(pull).Branch == p.Branch && (best == nil || pull.GetState() == "open") {
			best = pull
		}
	}
	return best, nil
}

func (f *Forge) create(ctx context.Context, p record.Proposal) (*gh.PullRequest, error) {
	pull := &gh.PullRequest{}
	exists := func() (bool, error) {
		found, err := f.pullFor(ctx, p)
		if found != nil {
			*pull = *found
		}
		return found != nil, err
	}
	err := f.api.do(ctx, request{
		access: onPulls, method: http.MethodPost, path: f.path("pulls"), reply: pull, landed: exists,
		body: gh.NewPullRequest{
			Title: new(cut(p.Title, maxTitle)), Body: new(proposedBody(p.Body)), Head: &p.Branch, Base: &p.Base,
		},
	})
	switch {
	case answered(err, http.StatusUnprocessableEntity, http.StatusConflict):
		if found, _ := exists(); found {
			return pull, nil // another run was quicker
		}
	case answered(err, http.StatusForbidden) && !f.site.gitea:
		// Only the wording tells the setting from a missing permission, so the message names both.
		return nil, fmt.Errorf("%w (%w)", ErrPullsForbidden, err)
	}
	return pull, err
}

// askReviewers asks those who have not been asked, and returns a refusal for each who cannot be.
func (f *Forge) askReviewers(ctx context.Context, pull *gh.PullRequest, wanted []string, existed bool) ([]error, error) {
	var asked []string
	for _, user := range pull.RequestedReviewers {
		asked = append(asked, user.GetLogin())
	}
	for _, team := range pull.RequestedTeams {
		asked = append(asked, f.remote.owner+"/"+team.GetSlug())
	}
	wanted = slices.Clone(wanted)
	for i, name := range wanted {
		wanted[i] = strings.TrimPrefix(name, "@")
	}
	if wanted = without(wanted, asked); existed && len(wanted) > 0 {
		// Whoever has answered is no longer listed as asked.
		reviews, err := f.reviews(ctx, pull.GetNumber())
		if err != nil {
			return nil, err
		}
		for _, r := range reviews {
			wanted = without(wanted, []string{r.GetUser().GetLogin()})
		}
	}

	fresh := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return f.badReviewers[name] != nil })
	if err := f.ask(ctx, pull.GetNumber(), fresh); err != nil {
		return nil, err
	}
	var refusals []error
	for _, name := range wanted {
		if err := f.badReviewers[name]; err != nil {
			refusals = append(refusals, fmt.Errorf("%q was not asked to review; a reviewer needs access to the "+
				"repository, and cannot be the token's own user (%w)", name, err))
		}
	}
	return refusals, nil
}

// ask requests reviews. One bad name loses the whole request, so after a refusal each is tried alone.
func (f *Forge) ask(ctx context.Context, number int, names []string) error {
	if len(names) == 0 {
		return nil
	}
	var body gh.ReviewersRequest
	for _, name := range names {
		if _, team, ok := strings.Cut(name, "/"); ok {
			body.TeamReviewers = append(body.TeamReviewers, team)
		} else {
			body.Reviewers = append(body.Reviewers, name)
		}
	}
	err := f.api.do(ctx, request{
		access: onPulls, method: http.MethodPost, path: f.path("pulls/%d/requested_reviewers", number), body: body,
	})
	if !unacceptable(err) {
		return err
	}
	if len(names) == 1 {
		f.badReviewers[names[0]] = err
		return nil
	}
	for _, name := range names {
		if err := f.ask(ctx, number, []string{name}); err != nil {
			return err
		}
	}
	return nil
}

// unacceptable reports whether the forge refused a label or a reviewer.
func unacceptable(err error) bool {
	return answered(err, http.StatusUnprocessableEntity, http.StatusNotFound, http.StatusForbidden)
}

// without returns each name once, but for those in others. Forges ignore the letter case of names.
func without(names, others []string) []string {
	var kept []string
	for _, name := range names {
		same := func(other string) bool { return strings.EqualFold(name, other) }
		if !slices.ContainsFunc(others, same) && !slices.ContainsFunc(kept, same) {
			kept = append(kept, name)
		}
	}
	return kept
}
