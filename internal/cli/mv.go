package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"fineprint.example/fineprint/internal/run"
	"fineprint.example/fineprint/internal/source"
)

func (app *App) mv() *cobra.Command {
	return &cobra.Command{
		Use:   "mv OLD NEW",
		Short: "Give a source another id, and keep all that is known of it",
		Long: "Move a source's file and its snapshot in one commit. It keeps its history, its accepted version, a change that\n" +
			"waits with its clock, its checks and its evidence. On a forge it opens a pull request and merges it.",
		Example:           "  fineprint mv partner.example/terms partners/acme/terms",
		Args:              takes(2, 2),
		ValidArgsFunction: app.completeIDs,
		RunE: does(func(ctx context.Context, args []string) error {
			from, to := idOf(args[0]), idOf(args[1])
			if err := source.CheckID(to); err != nil {
				return usageError{err}
			}
			return app.withArchive(ctx, writing, func(archive *run.Archive) error {
				renamed, err := archive.Rename(ctx, from, to)
				if renamed.To == "" {
					return err
				}
				return errors.Join(err, output(app, renamed, func() string {
					var text lines
					text.add("Renamed %s to %s", renamed.From, renamed.To)
					return text.String()
				}))
			})
		}),
	}
}

// idOf also takes the path of a source's file, as a shell completes it.
func idOf(arg string) string {
	if file, isPath := strings.CutPrefix(arg, source.Dir+"/"); isPath && strings.HasSuffix(file, ".toml") {
		return strings.TrimSuffix(file, ".toml")
	}
	return arg
}
