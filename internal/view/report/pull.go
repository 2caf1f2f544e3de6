package report

import (
	"fmt"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/diff"
)

// How much of each list a pull request shows unfolded, and how many characters a side section may take.
const (
	fewValues   = 5
	fewClaims   = 4
	sectionRoom = 6_000
)

// PullTitle returns the title of a candidate's pull request. It holds no watched text.
func PullTitle(r Review) string {
	switch r.State.Pending.Kind {
	case record.KindBaseline:
		return title("Baseline: ", r.title())
	case record.KindRebaseline:
		return title("Rebaseline: ", r.title())
	default:
		return title("Changed: ", r.title())
	}
}

func title(prefix, subject string) string { return prefix + clip(Inert(subject), 200) }

// PullBody returns the body of a candidate's pull request, in at most 60,000 characters. What an editor needs
// to decide comes first.
func PullBody(r Review) string {
	change := diff.Compare(r.Accepted, r.Proposed)
	d := &document{room: maxBody}
	// The ending is set aside first, so that no change is long enough to push it out.
	ending := d.part(sectionRoom, r.writeEnding)
	cutNote := "**Not all of it fits here.** " + link("See the whole change", forge(r.Links).commit(r.State.Pending.Commit)) +
		" under “Files changed”.\n\n"
	d.room -= length(ending) + length(cutNote)

	d.paragraph("**" + pageLink(r.address()) + "** " + r.finding(change))
	d.paragraph(r.choices())
	r.writeNotes(d, change)
	pages := pageLinks(r.State.Site)
	pages.writeValues(d, change)
	r.writeClaims(d)
	if r.Accepted == nil {
		pages.writeBaseline(d, r.Proposed)
	} else {
		r.writeSincePrevious(d, pages)
		if change.Shape == diff.Replacement && !r.Proposed.IsSite() && !r.Accepted.IsSite() {
			writeReplacement(d, r.Accepted[0].Text, r.Proposed[0].Text, change)
		} else if len(change.Pages) > 0 {
			d.paragraph("#### What changed")
			pages.writeChange(d, change)
		}
	}
	return d.text.String() + pick(d.cut, cutNote, "") + ending
}

func (r Review) choices() string {
	switch r.State.Pending.Kind {
	case record.KindBaseline:
		return "**Merge** if this is the text to watch; until then it supports no claim. **Close** if it is the wrong page."
	case record.KindRebaseline:
		return "There is no deadline. **Merge** if this is still the text to watch. If it is not, correct " + r.sourceLink() + "."
	default:
		return "**Decide by " + moment(r.deadline()) + "**, or what we publish from it stops being confirmed. " +
			"**Merge** to accept this version, after adding the label `" + string(record.Cosmetic) +
			"` if the meaning is the same. **Close** only if it is a bad read."
	}
}

func (r Review) sourceLink() string {
	return link("the source's file", forge(r.Links).editSource(r.Base, r.State.ID))
}

func (r Review) writeNotes(d *document, change diff.Change) {
	c := r.State.Pending
	if lead, rest := shapeNote(change.Shape); lead != "" {
		d.paragraph("**" + lead + "** " + rest)
	}
	d.paragraph(escape(r.extent(change)))
	if accepted := r.State.Accepted; accepted != nil && accepted.URL != "" && accepted.URL != r.address() {
		d.paragraph("The accepted version came from " + pageLink(accepted.URL) + ".")
	}
	if c.Unstable {
		d.paragraph("**This page flips between versions.** It showed this text before and took it back, so this stays open " +
			"until 3 reads in a row show the accepted text. To end the flipping, edit " + r.sourceLink() + ": drop the lines " +
			"that alternate with `ignore` or `exclude`, or set `language` or a more exact `url` if visitors get different pages.")
	}
	if rules := r.ignoreRules(); rules != "" {
		d.paragraph("**Some lines change on every read.** To stop watching them, add this " + r.wherePutRules() + " " +
			r.sourceLink() + ":\n\n```toml\n" + rules + "```")
	}
	notes := r.siteNotes()
	for _, note := range notes[:min(len(notes), 5)] {
		d.paragraph(escape(note))
	}
}

func (s siteLinks) writeValues(d *document, change diff.Change) {
	const most = 100
	if len(change.Values) == 0 || change.Shape == diff.Replacement {
		return
	}
	var items []string
	for _, v := range change.Values[:min(len(change.Values), most)] {
		item := "<b>" + escape(movement(v)) + "</b>"
		if where := s.whereabouts(v); where != "" {
			item += " · " + escape(where)
		}
		items = append(items, item)
	}
	d.paragraph("#### Numbers and dates" + pick(len(change.Values) > most, fmt.Sprintf(" (%d of %s)", most, number(len(change.Values))), ""))
	d.bulletsFolded(items, fewValues, 2*sectionRoom)
}

func (r Review) writeClaims(d *document) {
	var items []string
	alarms := 0
	for _, note := range r.claimNotes() {
		if note.alarm {
			alarms++
		}
		items = append(items, pick(note.alarm, "⚠️ ", "")+"<b>"+name(note.id)+"</b>: "+escape(note.text))
	}
	if len(items) > 0 {
		d.paragraph("#### Our claims")
		d.add(d.part(2*sectionRoom, func(d *document) { d.bulletsFolded(items, max(alarms, fewClaims), sectionRoom) }))
	}
}

// writeSincePrevious spares an editor who has read the candidate before this one from reading it all again.
func (r Review) writeSincePrevious(d *document, pages siteLinks) {
	if r.State.Pending.Follows == nil || r.Previous == nil {
		return
	}
	if since := diff.Compare(r.Previous, r.Proposed); len(since.Pages) > 0 {
		summary := "What moved since the previous candidate: " + lineCounts(since.Added, since.Removed)
		d.fold(summary, 2*sectionRoom, func(d *document) { pages.writeChange(d, since) })
	}
}

func (r Review) writeEnding(d *document) {
	f, c := forge(r.Links), r.State.Pending
	picture := func(label string, evidence record.Object) string {
		return fmt.Sprintf(`<a href="%s"><img src="%[1]s" alt="The page %s" width="380"></a>`, f.picture(evidence), label)
	}
	switch {
	case r.After == "" && r.NoPicture != "":
		d.paragraph("There is no picture of this version: " + escape(sentence(r.NoPicture)))
	case r.After == "" || f.Repository == "":
	case r.Before == "":
		d.paragraph("#### Picture\n\n<p>" + picture("now", r.After) + "</p>")
	default:
		d.paragraphf("#### Pictures\n\n<table><tr><th>Before</th><th>After</th></tr>"+
			`<tr><td valign="top">%s</td><td valign="top">%s</td></tr></table>`, picture("before", r.Before), picture("after", r.After))
	}

	facts := []string{fmt.Sprintf("Candidate %d of %s, version %s", c.N, name(r.State.ID), name(c.Version.Short()))}
	if c.Follows != nil && c.Follows.Pull != 0 {
		facts = append(facts, "follows "+f.pullLink(c.Follows.Pull))
	}
	if whole := f.file(c.Commit, "snapshots/"+record.TextPath(r.State.ID, r.Proposed.IsSite())); whole != "" {
		facts = append(facts, link("the whole text", whole))
	}
	if f.Repository != "" {
		facts = append(facts, r.sourceLink())
	}
	d.paragraph("---\n\n<sub>" + strings.Join(facts, " · ") + ". A merge accepts exactly this text, and is no editorial check. " +
		"After a closing, the source counts as unreadable for as long as it shows this text; reopening undoes that.</sub>")
}
