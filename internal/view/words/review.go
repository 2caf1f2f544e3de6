package words

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/view/escape"
)

// Review is one candidate, ready to show.
type Review struct {
	// State.Pending is the candidate, and must be set.
	State *record.State
	// Accepted is nil for a first baseline.
	Accepted, Proposed record.Text
	// Previous is the text of State.Pending.Follows, if at hand.
	Previous record.Text
	// Before and After are the evidence commits that hold a picture of each text, if any.
	Before, After record.Object
	// NoPicture says why there is no After. It is empty when screenshots are off.
	NoPicture string
	// Base is the default branch.
	Base  string
	Links record.Links
}

func (r Review) Title() string { return cmp.Or(r.State.Name, r.State.ID) }

// Reference names the candidate as accept and reject take it.
func (r Review) Reference() string { return r.State.ID + "@" + r.State.Pending.Version.Short() }

func (r Review) Address() string { return cmp.Or(r.State.Pending.URL, r.State.URL) }

// Deadline is zero for a candidate that runs no clock.
func (r Review) Deadline() time.Time {
	if r.State.Pending.Kind != record.KindChange {
		return time.Time{}
	}
	return r.State.Pending.Since.Add(r.State.Policy.ReviewWithin.Duration())
}

// Finding says in plain text what happened to the page and when, as the rest of a sentence that names it.
func (r Review) Finding(change diff.Change) string {
	c := r.State.Pending
	amount := LineCounts(change.Added, change.Removed)
	if r.Proposed.IsSite() && len(change.Pages) > 0 {
		amount += " on " + Count(len(change.Pages), "page")
	}
	between := "between " + strings.TrimSuffix(Moment(c.After), " UTC") + " and " + Moment(c.Seen)
	switch {
	case r.Accepted == nil:
		return "was first read on " + Moment(c.Seen) + ": " + strings.Replace(amount, " added", "", 1) + "."
	case c.Kind == record.KindBaseline:
		return "was first read at this address on " + Moment(c.Seen) + ". Against the accepted version: " + amount + "."
	case c.Kind == record.KindRebaseline:
		return "did not change, but the way we read it did, as of " + Moment(c.Seen) + ": " + amount + "."
	case c.After.IsZero():
		return "had changed by " + Moment(c.Seen) + ": " + amount + "."
	case c.Follows != nil:
		return "changed again " + between + ". Against the accepted version: " + amount + "."
	}
	return "changed " + between + ": " + amount + "."
}

// ShapeNote returns what to call a change of this shape, and what follows from it.
func ShapeNote(shape diff.Shape) (lead, rest string) {
	switch shape {
	case diff.Replacement:
		return "The text was almost wholly replaced.", "Check that this is still the right page, in the right language."
	case diff.Shrinkage:
		return "Most of the text is gone.", "Check that the page was read whole, and that the text did not move elsewhere."
	case diff.Reordering:
		return "Only the order changed.", "No word was added or removed, but a line may now stand under another heading."
	case diff.Renumbering:
		return "Clauses were only renumbered.", "No word was added or removed. Check any clause that you cite by its number."
	case diff.Typography:
		return "The words are the same.", "Only capitals, quotes, bullets, final stops or spacing differ."
	}
	return "", ""
}

// IgnoreRules returns the rules for the lines that differed between two requests seconds apart, as TOML.
func (r Review) IgnoreRules() string {
	c := r.State.Pending
	if c.Volatile == nil {
		return ""
	}
	rules := diff.IgnoreRules(c.Volatile.First, c.Volatile.Second, r.Proposed, func(line string) bool { return claim.ReadsAny(r.State.Claims, line) })
	for i, rule := range rules {
		rules[i] = "  " + escape.RuleLiteral(rule) + ",\n"
	}
	entries := strings.Join(rules, "")
	// A second "ignore" key would make the file invalid.
	if entries == "" || len(c.Rules.Ignore) > 0 {
		return entries
	}
	return "ignore = [\n" + entries + "]\n"
}

func (r Review) WherePutRules() string {
	return Pick(len(r.State.Pending.Rules.Ignore) > 0, "to the ignore list of", "near the top of")
}

// claimNote is what a candidate means for one claim, in plain text.
type claimNote struct {
	Id, Text string
	Alarm    bool
}

// ClaimNotes puts the claims that the new text contradicts first.
func (r Review) ClaimNotes() []claimNote {
	var alarms, others []claimNote
	for _, claim := range r.State.Claims {
		note := claimNote{Id: claim.ID}
		switch reading := claim.Pending; {
		case reading != nil && reading.Agrees:
			note.Text = "the new text says " + quoted(reading.Value) + ", as we do."
		case reading != nil:
			note.Text, note.Alarm = disagreement(claim.Says, reading, "the new text")+".", true
		case claim.Says == "":
			continue
		case holds(r.Accepted, claim.Says) && !holds(r.Proposed, claim.Says):
			note.Text, note.Alarm = "we say "+quoted(claim.Says)+", and those words are gone from the text.", true
		default:
			note.Text = "we say " + quoted(claim.Says) + ". Check that this holds."
		}
		if note.Alarm {
			alarms = append(alarms, note)
		} else {
			others = append(others, note)
		}
	}
	return append(alarms, others...)
}

func holds(text record.Text, words string) bool {
	return slices.ContainsFunc(text, func(page record.Page) bool { return strings.Contains(page.Text, words) })
}

// SiteNotes says in plain text what a crawl did not read.
func (r Review) SiteNotes() []string {
	site := r.State.Site
	if site == nil {
		return nil
	}
	var notes, failed []string
	for _, note := range site.Notes {
		notes = append(notes, "Note on the crawl: "+Sentence(note))
	}
	for _, page := range site.Pages {
		if page.Failure != nil {
			failed = append(failed, page.Path)
		}
	}
	if len(failed) > 0 {
		notes = append(notes, "Could not be read, so any earlier text stands: "+ListOf(failed, 0, PagesOf(site).Name)+".")
	}
	return notes
}
