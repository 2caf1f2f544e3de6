package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"fineprint.example/fineprint/internal/archive/verify"
	"fineprint.example/fineprint/internal/run/lookup"
	"fineprint.example/fineprint/internal/view/words"
)

func (app *App) verify() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check the whole archive for damage",
		Long: "Check the ledger's chain and time-stamp tokens, each snapshot against what was observed, and each piece of\n" +
			"evidence against its hash. It exits 1 and names what is damaged.",
		Example: "  fineprint verify",
		Args:    takes(0, 0),
		RunE: does(func(ctx context.Context, _ []string) error {
			v, err := lookUp(ctx, app, func(archive *lookup.Lookup) (verify.Result, error) { return archive.Verify(ctx) })
			if v.Damage == nil { // nothing was checked
				return err
			}
			if len(v.Damage) > 0 {
				err = errors.Join(err, fmt.Errorf("the archive is damaged in %s", words.Count(len(v.Damage), "place")))
			}
			return errors.Join(err, output(app, v, func() string {
				var text lines
				for _, damage := range v.Damage {
					text.add("Damaged: %s", damage)
				}
				text.add("Checked: ledger entries %d, snapshots %d, evidence commits %d, time-stamp tokens %d.", v.Entries, v.Snapshots, v.Evidence, v.Tokens-len(v.Unchecked))
				if v.Waiting > 0 {
					text.add("Still waiting for a token that dates the last %s.", words.Pick(v.Waiting == 1, "entry", words.Number(v.Waiting)+" entries"))
				}
				if len(v.Unchecked) > 0 {
					text.add("Not checked: %s of a kind that Fineprint cannot check, first in entry %d. A proof lists the openssl command that can.",
						words.Count(len(v.Unchecked), "token"), v.Unchecked[0])
				}
				if err == nil {
					text.add("The archive is whole.")
				}
				return text.String()
			}))
		}),
	}
}

// written is the result of a command that writes a folder.
type written struct {
	Open string `json:"open"` // the page to start from
}

func (app *App) printWritten(dir string) error {
	page := filepath.Join(dir, lookup.FrontPage)
	return output(app, written{page}, line("Open %s", page))
}

func (app *App) prove() *cobra.Command {
	var at timeFlag
	var out string
	cmd := &cobra.Command{
		Use:   "prove ID --at TIME --out DIR",
		Short: "Export what a source said at a time, for a third party",
		Long: "Write a folder that can be read and checked without Fineprint: the text observed and the text accepted at that\n" +
			"time, the reads on each side of it, the stored replies, and the time-stamp token if there is one. It holds none\n" +
			"of your claims, checks or notes.",
		Example:           "  fineprint prove partner.example/terms --at 2027-03-01T09:30:00+01:00 --out proof",
		Args:              takes(1, 1),
		ValidArgsFunction: app.completeIDs,
		RunE: does(func(ctx context.Context, args []string) error {
			now := app.Env.Now().UTC().Truncate(time.Second)
			switch {
			case at.IsZero() || out == "":
				return usage("prove takes --at and --out")
			case at.Sub(now) >= 24*time.Hour:
				return usage("--at lies in the future")
			case at.After(now): // today, which has not ended
				at.Time = now
			}
			return app.withLookup(ctx, func(archive *lookup.Lookup) error {
				if err := archive.Prove(ctx, args[0], at.Time, app.path(out)); err != nil {
					return err
				}
				return app.printWritten(app.path(out))
			})
		}),
	}
	cmd.Flags().Var(&at, "at", timeHelp)
	cmd.Flags().StringVar(&out, "out", "", "a new or empty `DIR`")
	return cmd
}

func (app *App) report() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "report --out DIR",
		Short: "Write a static site to read and search the archive",
		Long: "Write a static site with the board, each source's changes, the text of any day, a search in all texts, and a feed.\n" +
			"It makes no outside request, and works from a folder or from GitHub Pages. It replaces an earlier report in the\n" +
			"folder, and no other file.",
		Example: "  fineprint report --out site",
		Args:    takes(0, 0),
		RunE: does(func(ctx context.Context, _ []string) error {
			if out == "" {
				return usage("report takes --out")
			}
			return app.withLookup(ctx, func(archive *lookup.Lookup) error {
				if err := archive.Report(ctx, app.path(out)); err != nil {
					return err
				}
				return app.printWritten(app.path(out))
			})
		}),
	}
	cmd.Flags().StringVar(&out, "out", "", "the `DIR` to write into")
	return cmd
}
