package github

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"fineprint.example/fineprint/internal/record"
)

// maxPasses bounds how often Changed starts over on a list that keeps moving.
const maxPasses = 5

// Changed returns every pull request, anyone's and in any state, that was updated at or after since, by number.
// The zero time asks for all. It costs one call while those fit on a page, however many others there are.
//
// Since is on the forge's clock: take it from the latest UpdatedAt seen.
func (f *Forge) Changed(ctx context.Context, since time.Time) ([]record.Pull, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	query := url.Values{"state": {"all"}, "sort": {"updated"}, "direction": {"desc"}}
	if f.site.gitea {
		query = url.Values{"state": {"all"}, "sort": {"recentupdate"}}
	}
	found := map[int]record.Pull{}
	since = since.Truncate(time.Second)
	// A pull request that is updated during a pass jumps to a page already read, so a pass over several pages is
	// followed by one over what moved since it began.
	for range maxPasses {
		read, news, newest := 0, false, since
		err := pages(ctx, f.api, onPulls, f.path("pulls"), query, func(page []*gh.PullRequest) bool {
			if read++; read == 1 {
				newest = page[0].GetUpdatedAt().Time
			}
			for _, p := range page {
				if pull := f.pullOf(p); !pull.UpdatedAt.Before(since) {
					news = news || !found[pull.Number].UpdatedAt.Equal(pull.UpdatedAt)
					found[pull.Number] = pull
				}
			}
			return !page[len(page)-1].GetUpdatedAt().Before(since)
		})
		if err != nil {
			return nil, fmt.Errorf("list pull requests: %w", err)
		}
		if read <= 1 || !news {
			break
		}
		since = newest
	}
	return slices.SortedFunc(maps.Values(found), func(a, b record.Pull) int { return a.Number - b.Number }), nil
}

func (f *Forge) pullOf(p *gh.PullRequest) record.Pull {
	pull := record.Pull{
		Number:      p.GetNumber(),
		Base:        p.GetBase().GetRef(),
		Head:        record.Object(p.GetHead().GetSHA()),
		Open:        p.GetState() == "open",
		Merged:      p.MergedAt != nil, // a list leaves "merged" out
		CreatedAt:   p.GetCreatedAt().UTC(),
		UpdatedAt:   p.GetUpdatedAt().UTC(),
		ClosedByRun: strings.HasPrefix(p.GetBody(), closedMarker),
	}
	if head := p.GetHead(); head.GetRepo() != nil && head.GetRepo().GetID() == p.GetBase().GetRepo().GetID() {
		pull.Branch = head.GetRef()
		if f.site.gitea {
			pull.Branch = head.GetLabel() // the ref turns into refs/pull/N/head when the branch goes
		}
	}
	switch {
	case pull.Merged:
		pull.ClosedAt, pull.MergeCommit = p.GetMergedAt().UTC(), record.Object(p.GetMergeCommitSHA())
	case !pull.Open:
		pull.ClosedAt = p.GetClosedAt().UTC()
	}
	for _, label := range p.Labels {
		pull.Labels = append(pull.Labels, label.GetName())
	}
	return pull
}

func (f *Forge) pull(ctx context.Context, number int) (*gh.PullRequest, error) {
	var p gh.PullRequest
	return &p, f.api.get(ctx, onPulls, f.path("pulls/%d", number), &p)
}

// Close closes a pull request as a run: one edit puts the note and our marker atop its body. One that is already
// closed or merged is left alone. Close before deleting the branch, which would close it with no marker.
func (f *Forge) Close(ctx context.Context, number int, note string) error {
	return f.setState(ctx, number, "closed", func(body string) string { return withClosingNote(body, note) })
}

// Reject closes a pull request as a person would, with no marker. One that is already closed or merged is left alone.
func (f *Forge) Reject(ctx context.Context, number int) error {
	return f.setState(ctx, number, "closed", withoutClosingNote)
}

// Reopen opens a closed pull request again, and takes the note and marker of Close away.
func (f *Forge) Reopen(ctx context.Context, number int) error {
	return f.setState(ctx, number, "open", withoutClosingNote)
}

func (f *Forge) setState(ctx context.Context, number int, state string, rewrite func(body string) string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var p *gh.PullRequest
	reached := func() (_ bool, err error) {
		p, err = f.pull(ctx, number)
		return p.GetState() == state, err
	}
	if done, err := reached(); done || err != nil {
		return err
	}
	edit := gh.IssueRequest{State: &state}
	if body := rewrite(p.GetBody()); body != p.GetBody() {
		edit.Body = &body
	}
	err := f.api.do(ctx, request{
		access: onPulls, method: http.MethodPatch, path: f.path("pulls/%d", number), body: edit, landed: reached,
	})
	if failed, ok := errors.AsType[*failure](err); ok && failed.refused() {
		if done, _ := reached(); done {
			return nil // a person was quicker
		}
	}
	return err
}
