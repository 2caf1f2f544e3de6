package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/run"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/view/escape"
	"fineprint.example/fineprint/internal/view/words"
)

// nextRun keeps a new user from a run here before the workflow's first, which would leave the archive with two ledgers.
const nextRun = "Next: push, if the archive is on a forge or will be. If it stays here: fineprint run"

func (app *App) add() *cobra.Command {
	var options run.AddOptions
	var propose bool
	cmd := &cobra.Command{
		Use:   "add URL",
		Short: "Read a page and write a source for it",
		Long: "Read a page twice and write a source for it: the final URL, an anchor, and ignore where it helps.\n" +
			"It shows what is watched, what is in the margin, and the documents that the page links to.",
		Example: `  fineprint add https://partner.example/terms
  fineprint add https://partner.example/prices --id partner/prices
  fineprint add https://partner.example/legal/ --site
  fineprint add https://partner.example/legal --follow "Service level"`,
		Args: takes(1, 1),
		RunE: does(func(ctx context.Context, args []string) error {
			if options.URL = args[0]; propose {
				return app.withArchive(ctx, session.Access{Write: true, Publish: true}, func(archive *run.Archive) error {
					added, err := archive.Propose(ctx, options)
					if err != nil {
						return err
					}
					return app.printAdded(added, fmt.Sprintf("Opened pull request %d with %s. Merge it to start watching.", *added.Pull, added.File))
				})
			}
			workspace, err := run.OpenWorkspace(app.Env, app.dir)
			if err != nil {
				return err
			}
			added, err := run.Draft(ctx, app.Env, workspace.Config, options)
			if err == nil {
				err = workspace.Save(added)
			}
			if err != nil {
				return err
			}
			return app.printAdded(added, "Wrote "+added.File+". Commit it.\n"+nextRun)
		}),
	}
	cmd.Flags().StringVar(&options.ID, "id", "", "the source's `ID`, if not its host and path")
	cmd.Flags().BoolVar(&options.Site, "site", false, "watch every page below the URL's folder")
	cmd.Flags().StringVar(&options.Follow, "follow", "", "watch the document behind the first link with these `WORDS`")
	cmd.Flags().BoolVar(&propose, "propose", false, "open a pull request with the file, in place of writing it here")
	return cmd
}

func (app *App) printAdded(added *run.Added, next string) error {
	return output(app, added, func() string {
		var text lines
		watched := strings.Split(strings.TrimSuffix(added.Text, "\n"), "\n")
		text.add("Watched: %s", words.Count(len(watched), "line"))
		sample(&text, watched, 5)
		addMargin(&text, added.Margin, 4)
		addLeftOut(&text, added.LeftOut)
		for _, note := range added.Notes {
			text.add("%s", note)
		}
		addDocuments(&text, added)
		text.add("\n%s\n%s", added.TOML, next)
		return text.String()
	})
}

func addMargin(text *lines, margin string, few int) {
	if margin != "" {
		all := strings.Split(strings.TrimSuffix(margin, "\n"), "\n")
		text.add("In the margin, where a move is only a note: %s", words.Count(len(all), "line"))
		sample(text, all, few)
	}
}

func addDocuments(text *lines, added *run.Added) {
	if len(added.Documents) == 0 {
		return
	}
	text.add("The text links to %s. A new file is a change; to watch what one says, add it too:", words.Count(len(added.Documents), "document"))
	for _, document := range added.Documents {
		if document.Follow == "" {
			text.add("  fineprint add %s", escape.ShellWord(document.URL))
		} else {
			text.add("  fineprint add %s --follow=%s", escape.ShellWord(added.URL), escape.ShellWord(document.Follow))
		}
	}
}

func addLeftOut(text *lines, parts []run.LeftOut) {
	for _, part := range parts {
		text.add("Left out (%s): %s", part.Why, words.Count(len(part.Lines), "line"))
		sample(text, part.Lines, 3)
	}
}

// sample shows the first and last few of some lines, cut to a terminal's width.
func sample(text *lines, all []string, few int) {
	const width = 110
	for i, line := range all {
		switch runes := []rune(line); {
		case len(all) > 2*few+1 && i >= few && i < len(all)-few:
			if i == few {
				text.add("  … %d more", len(all)-2*few)
			}
		case len(runes) > width:
			text.add("  | %s…", string(runes[:width]))
		default:
			text.add("  | %s", line)
		}
	}
}

func (app *App) try() *cobra.Command {
	var explain bool
	cmd := &cobra.Command{
		Use:   "try ID|URL|FILE",
		Short: "Print the text and outcome of one read, and write nothing",
		Long: "Print the text and outcome of one read, and write nothing. FILE is a source file or a saved page.\n" +
			"The text goes to standard output, and all else to standard error.",
		Example: `  fineprint try partner.example/terms
  fineprint try https://partner.example/prices --left-out
  fineprint try saved-page.html`,
		Args: takes(1, 1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			ids, _ := app.completeIDs(cmd, args, typed)
			return ids, cobra.ShellCompDirectiveDefault
		},
		RunE: does(func(ctx context.Context, args []string) error {
			trial, err := run.Try(ctx, app.Env, app.dir, args[0])
			if err != nil {
				return err
			}
			err = output(app, struct {
				*run.Trial
				Text string `json:"text"`
			}{trial, joinPages(trial.Text)}, func() string { return escape.Plain(joinPages(trial.Text)) })
			if !app.json {
				fmt.Fprint(app.Stderr, trialText(trial, explain))
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&explain, "left-out", false, "also show the margin, and what is not watched")
	return cmd
}

func trialText(trial *run.Trial, explain bool) string {
	var text lines
	if explain {
		addMargin(&text, trial.Margin, len(trial.Margin))
		addLeftOut(&text, trial.LeftOut)
	}
	for _, note := range trial.Notes {
		text.add("%s", note)
	}
	for _, claim := range trial.Claims {
		text.add("Claim %s: %s", claim.ID, claim.Message)
	}
	switch {
	case trial.Reason != "":
		text.add("%s (%s): %s", trial.Outcome, trial.Reason, trial.Message)
	case trial.Kind == record.KindBaseline:
		text.add("%s: version %s, which would be a baseline", trial.Outcome, trial.Version.Short())
	default:
		text.add("%s: version %s", trial.Outcome, trial.Version.Short())
	}
	return text.String()
}

// joinPages returns a page's text as it is, and a site's with a heading for each file.
func joinPages(text record.Text) string {
	var joined strings.Builder
	for _, page := range text {
		if page.Path != "" {
			joined.WriteString("==> " + page.Path + " <==\n")
		}
		joined.WriteString(page.Text)
	}
	return joined.String()
}
