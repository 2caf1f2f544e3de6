package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/run"
	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/view/markdown"
	"fineprint.example/fineprint/internal/view/terminal"
	"fineprint.example/fineprint/internal/view/words"
)

// change is a candidate as --json shows it.
type change struct {
	ID       string         `json:"id"`
	Kind     record.Kind    `json:"kind"`
	Version  record.Version `json:"version"`
	Accepted record.Version `json:"accepted"`
	Added    int            `json:"added"`
	Removed  int            `json:"removed"`
	Diff     string         `json:"diff"`
}

func (app *App) diff() *cobra.Command {
	return &cobra.Command{
		Use:               "diff [ID]",
		Short:             "Show what waits for review",
		Long:              "Show a source's open candidate against its accepted text, or those of all sources.",
		Example:           "  fineprint diff partner.example/terms",
		Args:              takes(0, 1),
		ValidArgsFunction: app.completeIDs,
		RunE: does(func(ctx context.Context, ids []string) error {
			return app.withArchive(ctx, reading, func(archive *run.Archive) error {
				reviews, err := archive.Reviews(ctx, ids...)
				if err != nil {
					return err
				}
				changes := []change{}
				if app.json {
					changes = changesOf(reviews)
				}
				return output(app, changes, func() string {
					if len(reviews) == 0 {
						return "Nothing waits for review.\n"
					}
					texts := make([]string, len(reviews))
					for i, review := range reviews {
						texts[i] = terminal.Diff(review, app.color())
					}
					return strings.Join(texts, "\n")
				})
			})
		}),
	}
}

func changesOf(reviews []words.Review) []change {
	changes := make([]change, len(reviews))
	for i, review := range reviews {
		s, c := review.State, review.State.Pending
		changes[i] = change{
			ID: s.ID, Kind: c.Kind, Version: c.Version, Added: c.Summary.Added, Removed: c.Summary.Removed,
			Diff: diff.Unified(review.Accepted, review.Proposed),
		}
		if s.Accepted != nil {
			changes[i].Accepted = s.Accepted.Version
		}
	}
	return changes
}

func (app *App) brief() *cobra.Command {
	return &cobra.Command{
		Use:   "brief",
		Short: "Print all open candidates as one document for an AI assistant",
		Long: "Print all open candidates as one document for an AI assistant, with its task, the texts, the changes and our\n" +
			"claims. Nothing that an assistant answers is applied: a person still decides.",
		Example: "  fineprint brief > brief.md",
		Args:    takes(0, 0),
		RunE: does(func(ctx context.Context, _ []string) error {
			return app.withArchive(ctx, reading, func(archive *run.Archive) error {
				reviews, err := archive.Reviews(ctx)
				if err != nil {
					return err
				}
				brief := markdown.Brief(reviews, app.Env.Now().UTC())
				return output(app, struct {
					Candidates int    `json:"candidates"`
					Brief      string `json:"brief"`
				}{len(reviews), brief}, func() string { return brief })
			})
		}),
	}
}
