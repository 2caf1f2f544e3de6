package cli

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/run/lookup"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/view/escape"
	"fineprint.example/fineprint/internal/view/terminal"
)

func (app *App) status() *cobra.Command {
	var at timeFlag
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show every source and claim, now or at any time",
		Long: "Show every source and claim. The past is as the ledger had it then; the future is what comes if nothing\n" +
			"else happens.",
		Example: `  fineprint status
  fineprint status --at 2027-03-01 --json`,
		Args: takes(0, 0),
		RunE: does(func(ctx context.Context, _ []string) error {
			return app.withLookup(ctx, func(archive *lookup.Lookup) error {
				status, err := archive.Status(ctx, at.Time)
				if err != nil {
					return err
				}
				return output(app, status, func() string { return terminal.Status(status, app.color()) })
			})
		}),
	}
	cmd.Flags().Var(&at, "at", timeHelp)
	return cmd
}

func (app *App) log() *cobra.Command {
	return &cobra.Command{
		Use:   "log [ID]",
		Short: "List what happened to a source, or to all",
		Example: `  fineprint log
  fineprint log partner.example/terms`,
		Args:              takes(0, 1),
		ValidArgsFunction: app.completeIDs,
		RunE: does(func(ctx context.Context, args []string) error {
			return app.withLookup(ctx, func(archive *lookup.Lookup) error {
				events, err := archive.Log(ctx, cmp.Or(args...))
				if err != nil {
					return err
				}
				return output(app, struct {
					Events []record.Event `json:"events"`
				}{append([]record.Event{}, events...)}, func() string { return terminal.Log(events, app.color()) })
			})
		}),
	}
}

func (app *App) show() *cobra.Command {
	var at timeFlag
	var observed bool
	cmd := &cobra.Command{
		Use:   "show ID[@VERSION]",
		Short: "Print a source's text: accepted, observed, or by version",
		Example: `  fineprint show partner.example/terms
  fineprint show partner.example/terms --at 2027-03-01 --observed
  fineprint show partner.example/terms@3f2a9c1e`,
		Args:              takes(1, 1),
		ValidArgsFunction: app.completeIDs,
		RunE: does(func(ctx context.Context, args []string) error {
			query := lookup.Query{Pick: session.Pick{ID: args[0]}, At: at.Time, Observed: observed}
			if pick, err := parsePick(args[0]); err == nil {
				if query.Pick = pick; observed || !at.IsZero() {
					return usage("a version names its text by itself; leave out --at and --observed")
				}
			}
			return app.withLookup(ctx, func(archive *lookup.Lookup) error {
				seen, text, err := archive.Show(ctx, query)
				if err != nil {
					return err
				}
				joined := joinPages(text)
				return output(app, struct {
					ID      string         `json:"id"`
					URL     string         `json:"url"`
					Version record.Version `json:"version"`
					Seen    time.Time      `json:"seen,omitzero"`
					Text    string         `json:"text"`
				}{query.ID, seen.URL, seen.Version, seen.Seen, joined}, func() string {
					if app.interpreted() {
						return escape.Plain(joined)
					}
					return joined
				})
			})
		}),
	}
	cmd.Flags().Var(&at, "at", timeHelp)
	cmd.Flags().BoolVar(&observed, "observed", false, "what the page said, accepted or not")
	return cmd
}

// interpreted reports whether standard output goes where text can act: to a terminal, or to a workflow's log.
// Elsewhere a text is printed to the byte, so that its SHA-256 is its version.
func (app *App) interpreted() bool {
	if file, ok := app.Stdout.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return false
		}
	}
	return isTerminal(app.Stdout) || app.Env.Getenv("GITHUB_ACTIONS") != ""
}
