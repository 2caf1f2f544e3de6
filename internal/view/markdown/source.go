package markdown

import (
	"fmt"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/words"
)

// SourcePull returns the pull request that adds a source. Watched is the text that its rules read, leftOut
// holds the lines that are not in it, and notes are plain sentences on the page's frames and documents.
func SourcePull(id, url, by string, watched string, leftOut []string, notes ...string) (string, string) {
	d := &document{room: maxBody}
	d.paragraph("This starts watching **" + pageLink(url) + "** as " + name(id) + ".")
	d.paragraph(askedBy(by) + "**Merge** if this is the text to watch; the next run then proposes its baseline. " +
		"To watch more or less, first edit the file under “Files changed”. **Close** to drop it.")
	if len(notes) > 0 {
		items := make([]string, len(notes))
		for i, note := range notes {
			items[i] = name(note)
		}
		d.bulletsFolded(items, fewRows, d.room/4)
	}
	if watched != "" {
		writeBaseline(words.Pages{}, d, record.PageText(watched))
	}
	if len(leftOut) > 0 {
		const most = 200
		var items []string
		for _, line := range leftOut[:min(len(leftOut), most)] {
			items = append(items, name(line))
		}
		d.paragraph("#### Not in the text" + words.Pick(len(leftOut) > most, fmt.Sprintf(" (%d of %s)", most, words.Number(len(leftOut))), ""))
		d.bulletsFolded(items, fewRows, d.room)
	}
	return title("Watch ", id), d.String()
}
