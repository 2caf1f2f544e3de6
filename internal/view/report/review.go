package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/diff"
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

func (r Review) title() string { return cmp.Or(r.State.Name, r.State.ID) }

// reference names the candidate as accept and reject take it.
func (r Review) reference() string { return r.State.ID + "@" + r.State.Pending.Version.Short() }

func (r Review) address() string { return cmp.Or(r.State.Pending.URL, r.State.URL) }

// deadline is zero for a candidate that runs no clock.
func (r Review) deadline() time.Time {
	if r.State.Pending.Kind != record.KindChange {
		return time.Time{}
	}
	return r.State.Pending.Since.Add(r.State.Policy.ReviewWithin.Duration())
}

// finding says in plain text what happened to the page and when, as the rest of a sentence that names it.
func (r Review) finding(change diff.Change) string {
	c := r.State.Pending
	amount := lineCounts(change.Added, change.Removed)
	if r.Proposed.IsSite() && len(change.Pages) > 0 {
		amount += " on " + Count(len(change.Pages), "page")
	}
	between := "between " + strings.TrimSuffix(moment(c.After), " UTC") + " and " + moment(c.Seen)
	switch {
	case r.Accepted == nil:
		return "was first read on " + moment(c.Seen) + ": " + strings.Replace(amount, " added", "", 1) + "."
	case c.Kind == record.KindBaseline:
		return "was first read at this address on " + moment(c.Seen) + ". Against the accepted version: " + amount + "."
	case c.Kind == record.KindRebaseline:
		return "did not change, but the way we read it did, as of " + moment(c.Seen) + ": " + amount + "."
	case c.After.IsZero():
		return "had changed by " + moment(c.Seen) + ": " + amount + "."
	case c.Follows != nil:
		return "changed again " + between + ". Against the accepted version: " + amount + "."
	}
	return "changed " + between + ": " + amount + "."
}

// shapeNote returns what to call a change of this shape, and what follows from it.
func shapeNote(shape diff.Shape) (lead, rest string) {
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

// ignoreRules returns the rules for the lines that moved on each of the last reads, as TOML.
func (r Review) ignoreRules() string {
	c := r.State.Pending
	if c.Follows == nil || !c.Follows.Fleeting || r.Previous == nil {
		return ""
	}
	rules := diff.IgnoreRules(r.Accepted, r.Previous, r.Proposed)
	for i, rule := range rules {
		rules[i] = "  " + ruleLiteral(rule) + ",\n"
	}
	entries := strings.Join(rules, "")
	// A second "ignore" key would make the file invalid.
	if entries == "" || len(c.Rules.Ignore) > 0 {
		return entries
	}
	return "ignore = [\n" + entries + "]\n"
}

func (r Review) wherePutRules() string {
	return pick(len(r.State.Pending.Rules.Ignore) > 0, "to the ignore list of", "near the top of")
}

// claimNote is what a candidate means for one claim, in plain text.
type claimNote struct {
	id, text string
	alarm    bool
}

// claimNotes puts the claims that the new text contradicts first.
func (r Review) claimNotes() []claimNote {
	var alarms, others []claimNote
	for _, claim := range r.State.Claims {
		note := claimNote{id: claim.ID}
		switch reading := claim.Pending; {
		case reading != nil && reading.Agrees:
			note.text = "the new text says " + quoted(reading.Value) + ", as we do."
		case reading != nil:
			note.text, note.alarm = disagreement(claim.Says, reading, "the new text")+".", true
		case claim.Says == "":
			continue
		case holds(r.Accepted, claim.Says) && !holds(r.Proposed, claim.Says):
			note.text, note.alarm = "we say "+quoted(claim.Says)+", and those words are gone from the text.", true
		default:
			note.text = "we say " + quoted(claim.Says) + ". Check that this holds."
		}
		if note.alarm {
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

// movement returns "9,90 € → 12,90 €".
func movement(v diff.Value) string {
	switch {
	case v.Old == "":
		return "new: " + short(v.New)
	case v.New == "":
		return "gone: " + short(v.Old)
	}
	return short(v.Old) + " → " + short(v.New)
}

// whereabouts says what a value belongs to.
func (s siteLinks) whereabouts(v diff.Value) string {
	where := v.Label
	if v.Path != "" {
		where += " (" + s.name(v.Path) + pick(v.Count > 1, " and "+Count(v.Count-1, "other place"), "") + ")"
	} else if v.Count > 1 {
		where += " (in " + Count(v.Count, "place") + ")"
	}
	return strings.TrimSpace(where)
}

// siteNotes says in plain text what a crawl did not read.
func (r Review) siteNotes() []string {
	site := r.State.Site
	if site == nil {
		return nil
	}
	var notes, failed []string
	for _, note := range site.Notes {
		notes = append(notes, "Note on the crawl: "+sentence(note))
	}
	for _, page := range site.Pages {
		if page.Failure != nil {
			failed = append(failed, page.Path)
		}
	}
	if len(failed) > 0 {
		notes = append(notes, "Could not be read, so any earlier text stands: "+listOf(failed, 0, pageLinks(site).name)+".")
	}
	return notes
}

// sentence bounds text from outside, and ends it with a full stop.
func sentence(s string) string {
	s = clip(strings.TrimSpace(s), maxMessage)
	return s + pick(s == "" || strings.HasSuffix(s, ".") || strings.HasSuffix(s, "…"), "", ".")
}
