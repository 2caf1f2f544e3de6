package terminal

import (
	"strconv"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/words"
)

// Status returns a status for a terminal, with the sources that need attention first.
func Status(s record.Status, color bool) string {
	out := screen{color: color}
	groups := words.ByUrgency(s)
	out.line(run{bold, words.Overview(s, groups)})
	if len(s.Sources) == 0 {
		out.say("Add one with: fineprint add URL")
		return out.text.String()
	}
	const claimsTitle = "CLAIMS CONFIRMED"
	idWidth, stateWidth := len("SOURCE"), len("STATE")
	for i := range s.Sources {
		idWidth = max(idWidth, min(words.Length(s.Sources[i].ID), maxColumn))
		stateWidth = max(stateWidth, min(words.Length(words.Situation(&s.Sources[i])), maxColumn))
	}
	out.line()
	out.line(run{dim, pad("SOURCE", idWidth) + pad("STATE", stateWidth) + pad(claimsTitle, 0) + "LAST GOOD READ (UTC)"})
	inks := [...]ink{words.Unconfirmed: red, words.InReview: yellow, words.Failing: red, words.Unaccepted: cyan, words.Quiet: green}
	for u, group := range groups {
		for _, source := range group {
			out.line(run{text: pad(source.ID, idWidth)}, run{inks[u], pad(words.Situation(source), stateWidth)},
				run{text: pad(words.ClaimsCount(source), len(claimsTitle)) + words.TableTime(source.LastGoodRead)})
			for _, note := range words.Details(source) {
				out.say("  " + note)
			}
			if p := source.Pending; p != nil {
				next := "  version " + p.Version.Short() + ": " + words.Command("diff", source.ID)
				if p.Pull != nil {
					next += ", or pull request " + strconv.Itoa(*p.Pull)
				}
				out.line(run{dim, next})
			}
		}
	}
	return out.text.String()
}

// Log returns events for a terminal, one a line, in the order given.
func Log(events []record.Event, color bool) string {
	out := screen{color: color}
	width := 0
	for _, e := range events {
		width = max(width, min(words.Length(e.Source), maxColumn))
	}
	inks := map[words.Topic]ink{words.Problems: red, words.Mismatches: red, words.Lapses: red, words.Failures: red, words.Changes: yellow, words.Expiries: yellow, words.Recoveries: green, words.Decisions: green}
	for _, e := range events {
		out.line(run{dim, e.At.UTC().Format(time.RFC3339) + "  "}, run{bold, pad(e.Source, width)}, run{inks[words.TopicOf(e, false)], words.Event(e)},
			run{dim, words.Pick(e.Type == record.EventProposed, " Version "+e.Version.Short()+".", "") +
				words.Pick(e.Pull != 0, " Pull request "+strconv.Itoa(e.Pull)+".", "")})
	}
	return out.text.String()
}
