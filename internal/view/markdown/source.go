package markdown

import (
	"fmt"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/words"
)

// SourcePull returns the pull request that adds a source. Watched is the text that its rules read, and leftOut
// holds the lines that they drop.
func SourcePull(id, url, by string, watched string, leftOut []string) (string, string) {
	d := &document{room: maxBody}
	d.paragraph("This starts watching **" + pageLink(url) + "** as " + name(id) + ".")
	d.paragraph(askedBy(by) + "**Merge** if this is the text to watch; the next run then proposes its baseline. " +
		"To watch more or less, first edit the file under “Files changed”. **Close** to drop it.")
	if watched != "" {
		writeBaseline(words.Pages{}, d, record.PageText(watched))
	}
	if len(leftOut) > 0 {
		const most = 200
		var items []string
		for _, line := range leftOut[:min(len(leftOut), most)] {
			items = append(items, name(line))
		}
		d.paragraph("#### Left out" + words.Pick(len(leftOut) > most, fmt.Sprintf(" (%d of %s)", most, words.Number(len(leftOut))), ""))
		d.bulletsFolded(items, fewRows, d.room)
	}
	return title("Watch ", id), d.String()
}
