package site

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"fineprint.example/fineprint/internal/record"
)

// frame is what surrounds each page of a site.
type frame struct {
	Title  string
	Root   string // the way from the page to the site's folder
	AsOf   time.Time
	Ledger record.Object
}

type site struct {
	Archive
	write WriteFile
}

// Site writes the static site of an archive. Its first page is index.html. Each source has a folder, and each
// change a page in it, so that neither Site nor a reader holds more than the texts of a few changes. It calls
// write, Text and Picture side by side.
func Site(a Archive, write WriteFile) error {
	s := site{a, write}
	for _, file := range [][2]string{{".nojekyll", ""}, {"style.css", baseStyle + siteStyle}, {"board.js", boardScript}} {
		if err := write(file[0], []byte(file[1])); err != nil {
			return err
		}
	}
	rows := make([]boardRow, len(a.Status.Sources))
	errs := make([]error, len(rows))
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0)) // half of them wait for the disk
	for i := range rows {
		group.Go(func() error {
			status := &a.Status.Sources[i]
			changes := changesOf(a.Events[status.ID])
			rows[i] = s.boardRow(status, changes)
			if err := s.source(rows[i], changes); err != nil {
				errs[i] = fmt.Errorf("%s: %w", status.ID, err)
			}
			return errs[i]
		})
	}
	if group.Wait() != nil {
		return cmp.Or(errs...)
	}
	return s.page("index.html", "board", newBoard(s.frame("Sources", ""), rows))
}

// folderOf returns a source's folder. The prefix keeps it from being a name that Windows reserves, such as "con".
func folderOf(id string) string { return "sources/of-" + record.Slug(id) + "/" }

const folderToRoot = "../../"

func nameOf(status *record.SourceStatus) string { return cmp.Or(status.Name, status.ID) }

func (s site) frame(title, root string) frame {
	return frame{Title: title, Root: root, AsOf: s.Status.AsOf, Ledger: s.Ledger}
}

func (s site) page(path, template string, data any) error {
	page, err := render(template, data)
	if err != nil {
		return err
	}
	return s.write(path, page)
}

// source writes the folder of one source.
func (s site) source(row boardRow, changes []*change) error {
	pictures := map[record.Object]string{}
	for i := range changes {
		if err := s.change(row, changes, i, pictures); err != nil {
			return err
		}
	}
	reads := s.Reads[row.ID]
	return s.page(row.Folder+"index.html", "source", struct {
		Frame    frame
		Row      boardRow
		Strip    strip
		Timeline []entry
	}{s.frame(row.Title, folderToRoot), row, newStrip(reads, 90), timeline(s.Events[row.ID], reads, changes, s.Links)})
}
