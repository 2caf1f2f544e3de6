package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/run"
	"fineprint.example/fineprint/internal/run/lookup"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/source"
)

// takes checks the number of arguments, and names them when it is wrong. A most of -1 is no limit.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("usage: %s %s", cmd.Parent().Name(), cmd.Use)
		}
		return nil
	}
}

// path resolves a path that the user gave, as git does: from the directory of -C.
func (app *App) path(given string) string {
	if filepath.IsAbs(given) {
		return given
	}
	return filepath.Join(app.dir, given)
}

// The number of hex digits by which a version may be named.
const shortestVersion, longestVersion = 8, 64

// parsePick reads ID@VERSION. An id may hold an @ too.
func parsePick(arg string) (session.Pick, error) {
	at := strings.LastIndexByte(arg, '@')
	version := strings.ToLower(arg[at+1:])
	if at < 1 || len(version) < shortestVersion || len(version) > longestVersion || strings.Trim(version, "0123456789abcdef") != "" {
		return session.Pick{}, usage("%q is not ID@VERSION, with %d or more hex digits; fineprint diff ID shows the version", arg, shortestVersion)
	}
	return session.Pick{ID: arg[:at], Version: record.Version(version)}, nil
}

func checkGlobs(globs []string) error {
	for _, glob := range globs {
		if err := source.CheckGlob(glob); err != nil {
			return usageError{err}
		}
	}
	return nil
}

// timeFlag is the value of --at.
type timeFlag struct{ time.Time }

const timeHelp = "`TIME` is 2027-03-01T09:30:00+01:00, or in UTC \"2027-03-01 09:30\", or a date for the end of that day"

func (*timeFlag) Type() string { return "time" }

func (f *timeFlag) String() string {
	if f.IsZero() {
		return ""
	}
	return f.Format(time.RFC3339)
}

func (f *timeFlag) Set(text string) error {
	spelled := strings.Replace(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text)), " UTC"), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-1-2T15:04Z07:00", "2006-1-2T15:04:05", "2006-1-2T15:04"} {
		if t, err := time.Parse(layout, spelled); err == nil {
			f.Time = t.UTC()
			return nil
		}
	}
	day, err := time.Parse("2006-1-2", strings.NewReplacer("/", "-", ".", "-").Replace(spelled))
	if err != nil {
		return errors.New("write the year first, as in 2027-03-01 or 2027-03-01T09:30:00Z")
	}
	f.Time = day.Add(24*time.Hour - time.Second)
	return nil
}

// durationFlag takes durations as source files spell them.
type durationFlag time.Duration

func (*durationFlag) Type() string { return "duration" }

func (f *durationFlag) String() string { return time.Duration(*f).String() }

func (f *durationFlag) Set(text string) error {
	d, err := source.ParseDuration(text)
	*f = durationFlag(d)
	return err
}

// completeIDs offers the ids of the work tree's sources.
func (app *App) completeIDs(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
	if workspace, err := run.OpenWorkspace(app.Env, app.dir); err == nil {
		for _, src := range workspace.Config.Sources {
			ids = append(ids, src.ID)
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// completePicks offers the open candidates.
func (app *App) completePicks(*cobra.Command, []string, string) (picks []string, _ cobra.ShellCompDirective) {
	ctx := context.Background()
	_ = app.withLookup(ctx, func(archive *lookup.Lookup) error { // a shell has no use for an error
		status, err := archive.Status(ctx, time.Time{})
		for _, s := range status.Sources {
			if s.Candidate != nil {
				picks = append(picks, s.ID+"@"+s.Candidate.Version.Short())
			}
		}
		return err
	})
	return picks, cobra.ShellCompDirectiveNoFileComp
}
