package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"fineprint.example/fineprint/internal/review/history"
	"fineprint.example/fineprint/internal/run/lookup"
	"fineprint.example/fineprint/internal/view/terminal"
)

func (app *App) search() *cobra.Command {
	var at timeFlag
	var search history.Search
	var globs []string
	cmd := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Find the lines that hold some words, in every source",
		Long: "Print the lines that hold all the words in what each page says, accepted or not, with since when. Case and accents\n" +
			"do not count. A word also finds longer words that start with it; words in double quotes match whole and in order.",
		Example: `  fineprint search arbitration
  fineprint search '"class action"' --at 2027-03-01
  fineprint search train AI --history`,
		Args: takes(1, -1),
		RunE: does(func(ctx context.Context, typed []string) error {
			search.Query, search.At = history.ParseQuery(strings.Join(typed, " ")), at.Time
			if len(search.Query) == 0 {
				return usage("search takes at least one word")
			}
			if err := checkGlobs(globs); err != nil {
				return err
			}
			found, err := lookUp(ctx, app, func(archive *lookup.Lookup) ([]history.Found, error) { return archive.Search(ctx, search, globs...) })
			if err != nil {
				return err
			}
			return output(app, struct {
				Sources []history.Found `json:"sources"`
			}{found}, func() string { return terminal.Search(found, search.Query, app.color()) })
		}),
	}
	cmd.Flags().Var(&at, "at", timeHelp)
	cmd.Flags().BoolVar(&search.Gone, "history", false, "also the lines that are gone, with from and until, and removed sources")
	cmd.Flags().StringArrayVar(&globs, "in", nil, "search only the sources that `GLOB` selects")
	return cmd
}
