package markdown

import (
	"fmt"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/view/escape"
	"fineprint.example/fineprint/internal/view/words"
)

// How much of each list a pull request shows unfolded, and how many characters a side section may take.
const (
	fewValues   = 5
	fewClaims   = 4
	sectionRoom = 6_000
)

// PullTitle returns the title of a candidate's pull request. It holds no watched text.
func PullTitle(r words.Review) string {
	switch r.State.Pending.Kind {
	case record.KindBaseline:
		return title("Baseline: ", r.Title())
	case record.KindRebaseline:
		return title("Rebaseline: ", r.Title())
	default:
		return title("Changed: ", r.Title())
	}
}

func title(prefix, subject string) string { return prefix + words.Clip(escape.Inert(subject), 200) }

// PullBody returns the body of a candidate's pull request, in at most 60,000 characters. What an editor needs
// to decide comes first.
func PullBody(r words.Review) string {
	change := diff.Compare(r.Accepted, r.Proposed)
	d := &document{room: maxBody}
	// The ending is set aside first, so that no change is long enough to push it out.
	ending := d.part(sectionRoom, func(d *document) { writeEnding(r, d) })
	cutNote := "**Not all of it fits here.** " + link("See the whole change", words.Forge(r.Links).Commit(r.State.Pending.Commit)) +
		" under “Files changed”.\n\n"
	d.room -= words.Length(ending) + words.Length(cutNote)

	d.paragraph("**" + pageLink(r.Address()) + "** " + r.Finding(change))
	d.paragraph(choices(r))
	writeNotes(r, d, change)
	pages := words.PagesOf(r.State.Site)
	writeValues(pages, d, change)
	writeClaims(r, d)
	if r.Accepted == nil {
		writeBaseline(pages, d, r.Proposed)
	} else {
		writeSincePrevious(r, d, pages)
		if change.Shape == diff.Replacement && !r.Proposed.IsSite() && !r.Accepted.IsSite() {
			writeReplacement(d, r.Accepted[0].Text, r.Proposed[0].Text, change)
		} else if len(change.Pages) > 0 {
			d.paragraph("#### What changed")
			writeChange(pages, d, change)
		}
	}
	return d.text.String() + words.Pick(d.cut, cutNote, "") + ending
}

func choices(r words.Review) string {
	switch r.State.Pending.Kind {
	case record.KindBaseline:
		return "**Merge** if this is the text to watch; until then it supports no claim. **Close** if it is the wrong page."
	case record.KindRebaseline:
		return "There is no deadline. **Merge** if this is still the text to watch. If it is not, correct " + sourceLink(r) + "."
	default:
		return "**Decide by " + words.Moment(r.Deadline()) + "**, or what we publish from it stops being confirmed. " +
			"**Merge** to accept this version, after adding the label `" + string(record.Cosmetic) +
			"` if the meaning is the same. **Close** only if it is a bad read."
	}
}

func sourceLink(r words.Review) string {
	return link("the source's file", words.Forge(r.Links).EditSource(r.Base, r.State.ID))
}

func writeNotes(r words.Review, d *document, change diff.Change) {
	c := r.State.Pending
	if lead, rest := words.ShapeNote(change.Shape); lead != "" {
		d.paragraph("**" + lead + "** " + rest)
	}
	d.paragraph(escape.Markdown(r.Extent(change)))
	if accepted := r.State.Accepted; accepted != nil && accepted.URL != "" && accepted.URL != r.Address() {
		d.paragraph("The accepted version came from " + pageLink(accepted.URL) + ".")
	}
	if c.Unstable {
		d.paragraph("**This page flips between versions.** It showed this text before and took it back, so this stays open " +
			"until 3 reads in a row show the accepted text. To end the flipping, edit " + sourceLink(r) + ": drop the lines " +
			"that alternate with `ignore` or `exclude`, or set `language` or a more exact `url` if visitors get different pages.")
	}
	if rules := r.IgnoreRules(); rules != "" {
		d.paragraph("**Some lines change on every read.** To stop watching them, add this " + r.WherePutRules() + " " +
			sourceLink(r) + ":\n\n```toml\n" + rules + "```")
	}
	notes := r.SiteNotes()
	for _, note := range notes[:min(len(notes), 5)] {
		d.paragraph(escape.Markdown(note))
	}
}

func writeValues(s words.Pages, d *document, change diff.Change) {
	const most = 100
	if len(change.Moves) == 0 || change.Shape == diff.Replacement {
		return
	}
	var items []string
	for _, v := range change.Moves[:min(len(change.Moves), most)] {
		item := "<b>" + escape.Markdown(words.Movement(v.Move)) + "</b>"
		if where := s.Whereabouts(v); where != "" {
			item += " · " + escape.Markdown(where)
		}
		items = append(items, item)
	}
	d.paragraph("#### Numbers and dates" + words.Pick(len(change.Moves) > most, fmt.Sprintf(" (%d of %s)", most, words.Number(len(change.Moves))), ""))
	d.bulletsFolded(items, fewValues, 2*sectionRoom)
}

func writeClaims(r words.Review, d *document) {
	var items []string
	alarms := 0
	for _, note := range r.ClaimNotes() {
		if note.Alarm {
			alarms++
		}
		items = append(items, words.Pick(note.Alarm, "⚠️ ", "")+"<b>"+name(note.Id)+"</b>: "+escape.Markdown(note.Text))
	}
	if len(items) > 0 {
		d.paragraph("#### Our claims")
		d.add(d.part(2*sectionRoom, func(d *document) { d.bulletsFolded(items, max(alarms, fewClaims), sectionRoom) }))
	}
}

// writeSincePrevious spares an editor who has read the candidate before this one from reading it all again.
func writeSincePrevious(r words.Review, d *document, pages words.Pages) {
	if r.State.Pending.Follows == nil || r.Previous == nil {
		return
	}
	if since := diff.Compare(r.Previous, r.Proposed); len(since.Pages) > 0 {
		summary := "What moved since the previous candidate: " + words.LineCounts(since.Added, since.Removed)
		d.fold(summary, 2*sectionRoom, func(d *document) { writeChange(pages, d, since) })
	}
}

func writeEnding(r words.Review, d *document) {
	f, c := words.Forge(r.Links), r.State.Pending
	picture := func(label string, evidence record.Object) string {
		return fmt.Sprintf(`<a href="%s"><img src="%[1]s" alt="The page %s" width="380"></a>`, f.Picture(evidence), label)
	}
	switch {
	case r.After == "" && r.NoPicture != "":
		d.paragraph("There is no picture of this version: " + escape.Markdown(words.Sentence(r.NoPicture)))
	case r.After == "" || f.Repository == "":
	case r.Before == "":
		d.paragraph("#### Picture\n\n<p>" + picture("now", r.After) + "</p>")
	default:
		d.paragraphf("#### Pictures\n\n<table><tr><th>Before</th><th>After</th></tr>"+
			`<tr><td valign="top">%s</td><td valign="top">%s</td></tr></table>`, picture("before", r.Before), picture("after", r.After))
	}

	facts := []string{fmt.Sprintf("Candidate %d of %s, version %s", c.N, name(r.State.ID), name(c.Version.Short()))}
	if c.Follows != nil && c.Follows.Pull != 0 {
		facts = append(facts, "follows "+pullLink(f, c.Follows.Pull))
	}
	if whole := f.File(c.Commit, "snapshots/"+record.TextPath(r.State.ID, r.Proposed.IsSite())); whole != "" {
		facts = append(facts, link("the whole text", whole))
	}
	if f.Repository != "" {
		facts = append(facts, sourceLink(r))
	}
	d.paragraph("---\n\n<sub>" + strings.Join(facts, " · ") + ". A merge accepts exactly this text, and is no editorial check. " +
		"After a closing, the source counts as unreadable for as long as it shows this text; reopening undoes that.</sub>")
}
