package markdown

import (
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/view/escape"
	"fineprint.example/fineprint/internal/view/words"
)

func sitePageLink(s words.Pages, path string) string {
	return link(escape.Markdown(s.Name(path)), escape.WebAddress(s[path]))
}

func sitePageLinks(s words.Pages, paths []string) string {
	return words.ListOf(paths, 0, func(path string) string { return sitePageLink(s, path) })
}

// writeChange shows the changed lines, those that matter most first.
func writeChange(s words.Pages, d *document, change diff.Change) {
	d.paragraph(overview(s, change.Pages))
	groups := words.ByWeight(change)
	open := slices.DeleteFunc(slices.Clone(groups), func(g words.Group) bool { return g.Weight > diff.Reworded })
	if len(open) <= 1 {
		d.paragraph("#### What changed")
	}
	// The lesser groups are short, and are set aside so that no long one pushes them out.
	swaps := d.part(sectionRoom, func(d *document) { writeSwaps(d, change.Swaps) })
	d.room -= words.Length(swaps)
	for i, group := range open {
		if len(open) > 1 {
			d.paragraph("#### " + words.WeightTitle(group.Weight))
		}
		room := d.room
		if i+1 < len(open) {
			room = room * 2 / 3
		}
		d.add(d.part(room, func(d *document) { writePassages(s, d, change, group.Passages) }))
	}
	d.text.WriteString(swaps)
	for _, group := range groups[len(open):] {
		write := func(d *document) { writePassages(s, d, change, group.Passages) }
		switch {
		case group.Weight == diff.Repeated:
			d.fold(words.Count(group.Rows, "line")+" with no other edit", 2*sectionRoom, write)
		case len(groups) == 1:
			write(d)
		default:
			d.fold(words.Count(group.Rows, "line")+" with the same words: moved, renumbered, or with other capitals, quotes or spacing", 2*sectionRoom, write)
		}
	}
}

func writeSwaps(d *document, swaps []diff.Swap) {
	const few, most = 5, 50
	if len(swaps) == 0 {
		return
	}
	items := make([]string, min(len(swaps), most))
	for i := range items {
		items[i] = escape.Markdown(words.SwapLine(swaps[i]))
	}
	d.paragraph("#### " + words.WeightTitle(diff.Repeated))
	d.bulletsFolded(items, few, sectionRoom)
}

// overview lists the pages of a site that have a change of their own, if there are several.
func overview(s words.Pages, pages []diff.Page) string {
	paths := map[diff.Status][]string{}
	own := slices.DeleteFunc(slices.Clone(pages), diff.Page.OnlyShared)
	for _, page := range own {
		paths[page.Status] = append(paths[page.Status], page.Path)
	}
	var parts []string
	for _, status := range []diff.Status{diff.PageChanged, diff.PageNew, diff.PageRemoved} {
		if len(own) > 1 && len(paths[status]) > 0 {
			parts = append(parts, words.StatusLabel(status)+": "+sitePageLinks(s, paths[status])+".")
		}
	}
	return strings.Join(parts, " ")
}

// writePassages names each page of a site above its passages.
func writePassages(s words.Pages, d *document, change diff.Change, passages []diff.Passage) {
	const minPageRoom = 3_000
	runs := words.ByPage(passages)
	room := max(d.room/len(runs), minPageRoom)
	for _, run := range runs {
		if d.room < minPageRoom/10 {
			d.cut = true
			return
		}
		d.add(d.part(room, func(d *document) {
			switch paths := run[0].Paths; {
			case len(paths) > 1:
				d.paragraphf("**The same edit on %s**%s: %s", words.Count(len(paths), "page"), words.Pick(run[0].Alike, ", in lines like this", ""), sitePageLinks(s, paths))
			case paths[0] != "":
				d.paragraph("<b>" + sitePageLink(s, paths[0]) + "</b> " + words.PageFate(change, paths[0]))
			}
			q := quoter{d: d}
			q.write(run)
		}))
	}
}
