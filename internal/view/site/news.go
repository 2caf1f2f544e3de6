package site

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/feeds"

	"fineprint.example/fineprint/internal/record"
)

// The latest changes of all sources, for people and for feed readers.
const (
	changesPage = "changes.html"
	feedFile    = "feed.xml"
	maxNews     = 200
)

type newsItem struct {
	Source *shelf
	*change
}

func (r report) news(shelves []*shelf) error {
	var items []newsItem
	for _, s := range shelves {
		for _, c := range slices.Backward(s.changes) {
			if c.IsNews {
				items = append(items, newsItem{s, c})
			}
		}
	}
	slices.SortStableFunc(items, func(a, b newsItem) int {
		return cmp.Or(b.At().Compare(a.At()), strings.Compare(a.Source.ID, b.Source.ID))
	})
	latest := items[:min(len(items), maxNews)]
	err := r.page(changesPage, "changes", struct {
		Frame frame
		Items []newsItem
		Total int
	}{frame{Title: "Changes", Section: "changes"}, latest, len(items)})
	if err != nil {
		return err
	}
	return r.feed(latest, shelves)
}

// feed writes Atom. Its links are relative, since a report does not know where it will be served.
func (r report) feed(items []newsItem, shelves []*shelf) error {
	// An id must outlast renames and moves of the report, so it is made from what never changes.
	urn := func(parts ...string) string {
		return "urn:fineprint:" + record.Sum([]byte(strings.Join(parts, "\n")))[:32]
	}
	feed := feeds.AtomFeed{
		Xmlns: "http://www.w3.org/2005/Atom", Title: "Changes · Fineprint", Id: urn(), Updated: time.Unix(0, 0).UTC().Format(time.RFC3339),
		Link: &feeds.AtomLink{Href: changesPage}, Author: &feeds.AtomAuthor{AtomPerson: feeds.AtomPerson{Name: "Fineprint"}},
	}
	if len(shelves) > 0 && len(shelves[0].versions) > 0 {
		first := shelves[0].versions[0]
		feed.Updated = first.Seen.UTC().Format(time.RFC3339)
		feed.Id = urn(feed.Updated, first.URL)
	}
	for i, item := range items {
		at := item.At().UTC().Format(time.RFC3339)
		if i == 0 {
			feed.Updated = at
		}
		feed.Entries = append(feed.Entries, &feeds.AtomEntry{
			Title: item.Source.Title(), Id: urn(item.Source.Past.IDs()[0], item.File, at), Updated: at,
			Links:   []feeds.AtomLink{{Href: item.Source.Folder() + item.File, Rel: "alternate"}},
			Summary: &feeds.AtomSummary{Type: "text", Content: strings.Join(append(item.Summary(), item.After.URL), "\n")},
		})
	}
	encoded, err := xml.MarshalIndent(feed, "", " ")
	if err != nil {
		return err
	}
	return r.write(feedFile, []byte(xml.Header+feedMark+string(encoded)+"\n"))
}
