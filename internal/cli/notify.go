package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"fineprint.example/fineprint/internal/run"
)

func (app *App) notify() *cobra.Command {
	return &cobra.Command{
		Use:   "notify [GLOB...]",
		Short: "Send a test message to each mail address and webhook",
		Long: "Send a test message to each mail address and webhook that the sources name, or those that match. It records\n" +
			"nothing. A chat may take a message and not show it, so look there too.",
		Example: `  fineprint notify
  fineprint notify 'partner.example/**'`,
		ValidArgsFunction: app.completeIDs,
		RunE: does(func(ctx context.Context, globs []string) error {
			if err := checkGlobs(globs); err != nil {
				return err
			}
			return app.withArchive(ctx, reading, func(archive *run.Archive) error {
				reached, err := archive.TestNotices(ctx, globs)
				return errors.Join(err, output(app, reached, func() string {
					var text lines
					for _, to := range reached {
						text.add("Sent a test message to %s %s.", to.Channel, to.Address)
					}
					return text.String()
				}))
			})
		}),
	}
}
