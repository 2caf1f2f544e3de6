package markdown

import (
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/view/escape"
	"fineprint.example/fineprint/internal/view/words"
)

// minPageRoom is how many characters each page of a site may take, however many there are.
const minPageRoom = 3_000

func sitePageLink(s words.Pages, path string) string {
	return link(escape.Markdown(s.Name(path)), escape.WebAddress(s[path]))
}

// writeChange shows what is particular to each page before what many pages share.
func writeChange(s words.Pages, d *document, change diff.Change) {
	if change.Pages[0].Path == "" && len(change.Pages) == 1 {
		writeHunks(d, change.Pages[0])
		return
	}
	own := slices.DeleteFunc(slices.Clone(change.Pages), diff.Page.OnlyShared)
	writeOverview(s, d, own)
	shared := d.part(d.room/3, func(d *document) { writeShared(s, d, change.Shared) })
	d.room -= words.Length(shared)
	for _, status := range []diff.Status{diff.PageChanged, diff.PageNew, diff.PageRemoved} {
		for _, page := range own {
			if page.Status == status {
				d.add(d.part(max(d.room/len(own), minPageRoom), func(d *document) { writePage(s, d, page) }))
			}
		}
		if status == diff.PageChanged {
			d.text.WriteString(shared)
		}
	}
}

func writeOverview(s words.Pages, d *document, own []diff.Page) {
	paths := map[diff.Status][]string{}
	for _, page := range own {
		paths[page.Status] = append(paths[page.Status], page.Path)
	}
	if len(own) < 2 {
		return
	}
	var parts []string
	for _, status := range []diff.Status{diff.PageChanged, diff.PageNew, diff.PageRemoved} {
		if len(paths[status]) > 0 {
			parts = append(parts, words.StatusLabel(status)+": "+words.ListOf(paths[status], 0, func(path string) string { return sitePageLink(s, path) })+".")
		}
	}
	d.paragraph(strings.Join(parts, " "))
}

func writeShared(s words.Pages, d *document, shared []diff.Shared) {
	for i, edit := range shared {
		if i == 0 || edit.Alike != shared[i-1].Alike || !slices.Equal(edit.Paths, shared[i-1].Paths) {
			d.paragraphf("**The same edit on %s**%s: %s", words.Count(len(edit.Paths), "page"),
				words.Pick(edit.Alike, ", in lines like this", ""), words.ListOf(edit.Paths, 0, func(path string) string { return sitePageLink(s, path) }))
		}
		if !d.paragraph("> " + d.row(edit.Row)) {
			return
		}
	}
}

func writePage(s words.Pages, d *document, page diff.Page) {
	heading := "<b>" + sitePageLink(s, page.Path) + "</b>"
	lead, _ := words.ShapeNote(page.Shape)
	switch page.Status {
	case diff.PageNew:
		heading += " is new: " + words.Count(page.Added, "line") + "."
	case diff.PageRemoved:
		heading += " was removed: " + words.Count(page.Removed, "line") + "."
	case diff.PageChanged:
		heading += " changed. " + lead
	}
	if d.paragraph(heading) {
		writeHunks(d, page)
	}
}
