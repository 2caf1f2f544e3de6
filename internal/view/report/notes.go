package report

import (
	"fmt"

	"fineprint.example/fineprint/internal/record"
)

// ClosingNote says why a run closes a candidate's pull request.
func ClosingNote(c record.Closing) string {
	switch c.Why {
	case record.EventSuperseded:
		return "**Superseded.** The source now reads differently, so this version is no longer up for review. A new pull request follows."
	case record.EventWithdrawn:
		return "**Withdrawn.** The source shows the accepted text again, so there is nothing to decide. The ledger keeps what it showed meanwhile."
	case record.EventAccepted:
		return "**Settled.** A version was accepted outside this pull request, so there is nothing left to decide here."
	default:
		return "**No longer watched.** The source's file was removed, so there is nothing to decide."
	}
}

// RejectionReply tells whoever closed a candidate's pull request what follows from that.
func RejectionReply(c record.Candidate) string {
	return fmt.Sprintf("**Version %s is rejected.** For as long as the source shows this text it counts as unreadable and stays "+
		"in the digest, and its claims lapse once the last good read is too old.\n\n"+
		"If the page really says this, reopen this pull request, which undoes the rejection, and merge it.", name(c.Version.Short()))
}

// BaselinesPull returns the pull request that accepts the pending candidates of many sources at once.
func BaselinesPull(states []*record.State, by string) (title, body string) {
	const lastLine = 100
	d := &document{room: maxBody - lastLine}
	var rows []string
	for _, state := range states {
		if c := state.Pending; c != nil {
			rows = append(rows, fmt.Sprintf("| %s | %s | %s | %s | %s |\n", link(name(state.ID), webAddress(c.URL)),
				name(string(c.Kind)), escape(size(c.Summary)), stamp(&c.Seen), name(c.Version.Short())))
		}
	}
	d.paragraph(askedBy(by) + "**Merge** to accept exactly the versions below, which then support their claims. " +
		"Their text is under “Files changed”. **Close** to leave each of them waiting; that rejects nothing.")
	d.add("| Source | Kind | Text | Read (UTC) | Version |\n|---|---|---|---|---|\n")
	title = "Accept " + Count(len(rows), "baseline")
	for i, row := range rows {
		if !d.add(row) {
			return title, d.String() + "\nAnd " + number(len(rows)-i) + " more, under “Files changed”.\n"
		}
	}
	return title, d.String()
}

func askedBy(user string) string {
	if user == "" {
		return ""
	}
	return "Asked for by " + name(user) + ". "
}

// SourcePull returns the pull request that adds a source. Watched is the text that its rules read, and leftOut
// holds the lines that they drop.
func SourcePull(id, url, by string, watched string, leftOut []string) (string, string) {
	d := &document{room: maxBody}
	d.paragraph("This starts watching **" + pageLink(url) + "** as " + name(id) + ".")
	d.paragraph(askedBy(by) + "**Merge** if this is the text to watch; the next run then proposes its baseline. " +
		"To watch more or less, first edit the file under “Files changed”. **Close** to drop it.")
	if watched != "" {
		siteLinks{}.writeBaseline(d, record.PageText(watched))
	}
	if len(leftOut) > 0 {
		const most = 200
		var items []string
		for _, line := range leftOut[:min(len(leftOut), most)] {
			items = append(items, name(line))
		}
		d.paragraph("#### Left out" + pick(len(leftOut) > most, fmt.Sprintf(" (%d of %s)", most, number(len(leftOut))), ""))
		d.bulletsFolded(items, fewRows, d.room)
	}
	return title("Watch ", id), d.String()
}
