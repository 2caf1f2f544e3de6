package report

import (
	"net/url"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/diff"
)

// minPageRoom is how many characters each page of a site may take, however many there are.
const minPageRoom = 3_000

// siteLinks holds the address of each page of a site, by its path.
type siteLinks map[string]string

func pageLinks(site *record.Site) siteLinks {
	links := siteLinks{}
	if site != nil {
		for _, page := range site.Pages {
			links[page.Path] = page.URL
		}
	}
	return links
}

// name spells a page as its address does, where that is known. It is not escaped.
func (s siteLinks) name(path string) string {
	address, err := url.Parse(s[path])
	if err != nil || address.Path == "" {
		return PageName(path)
	}
	return short(strings.TrimSuffix(address.Path+"?"+address.RawQuery, "?"))
}

func (s siteLinks) link(path string) string { return link(escape(s.name(path)), webAddress(s[path])) }

// writeChange shows what is particular to each page before what many pages share.
func (s siteLinks) writeChange(d *document, change diff.Change) {
	if change.Pages[0].Path == "" && len(change.Pages) == 1 {
		writeHunks(d, change.Pages[0])
		return
	}
	own := slices.DeleteFunc(slices.Clone(change.Pages), diff.Page.OnlyShared)
	s.writeOverview(d, own)
	shared := d.part(d.room/3, func(d *document) { s.writeShared(d, change.Shared) })
	d.room -= length(shared)
	for _, status := range []diff.Status{diff.PageChanged, diff.PageNew, diff.PageRemoved} {
		for _, page := range own {
			if page.Status == status {
				d.add(d.part(max(d.room/len(own), minPageRoom), func(d *document) { s.writePage(d, page) }))
			}
		}
		if status == diff.PageChanged {
			d.text.WriteString(shared)
		}
	}
}

func (s siteLinks) writeOverview(d *document, own []diff.Page) {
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
			parts = append(parts, statusLabel(status)+": "+listOf(paths[status], 0, s.link)+".")
		}
	}
	d.paragraph(strings.Join(parts, " "))
}

func statusLabel(status diff.Status) string {
	return strings.ToUpper(string(status[:1])) + string(status[1:])
}

func (s siteLinks) writeShared(d *document, shared []diff.Shared) {
	for i, edit := range shared {
		if i == 0 || edit.Alike != shared[i-1].Alike || !slices.Equal(edit.Paths, shared[i-1].Paths) {
			d.paragraphf("**The same edit on %s**%s: %s", Count(len(edit.Paths), "page"),
				pick(edit.Alike, ", in lines like this", ""), listOf(edit.Paths, 0, s.link))
		}
		if !d.paragraph("> " + d.row(edit.Row)) {
			return
		}
	}
}

func (s siteLinks) writePage(d *document, page diff.Page) {
	heading := "<b>" + s.link(page.Path) + "</b>"
	lead, _ := shapeNote(page.Shape)
	switch page.Status {
	case diff.PageNew:
		heading += " is new: " + Count(page.Added, "line") + "."
	case diff.PageRemoved:
		heading += " was removed: " + Count(page.Removed, "line") + "."
	case diff.PageChanged:
		heading += " changed. " + lead
	}
	if d.paragraph(heading) {
		writeHunks(d, page)
	}
}
