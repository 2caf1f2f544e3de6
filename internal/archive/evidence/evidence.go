// Package evidence keeps what a candidate was read from: one parentless commit with the responses as received, the
// text, a screenshot where there is one, and the SHA-256 of each.
//
// Fill a Bundle while reading, Commit it once the picture is in, and read it back with Open.
package evidence

import (
	"fmt"
	"slices"
	"strings"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
)

// SumsFile lists the responses and the picture, as sha256sum does.
const SumsFile = "SHA256SUMS"

// textName stands for the id in the record.TextPath of the text.
const textName = "text"

// ResponsePath returns the file of a page's response, or of the document that its scripts made of it.
func ResponsePath(page string, rendered bool) string {
	name := "response"
	if rendered {
		name = "rendered"
	}
	if page != "" {
		name += "/" + strings.TrimSuffix(page, ".txt")
	}
	return name + ".http.gz"
}

// Bundle is evidence in the making. It holds no content: that goes to the store as it is added.
type Bundle struct {
	store   *git.Store
	files   []file
	size    int64
	picture bool
}

type file struct {
	path, sum string
	blob      record.Object
}

// NewBundle returns an empty bundle.
func NewBundle(store *git.Store) *Bundle { return &Bundle{store: store} }

// AddResponse adds the response of a page, named by its record.Page path.
func (b *Bundle) AddResponse(page string, resp *record.Response) error {
	return pack(resp, func(packed []byte) error { return b.add(ResponsePath(page, resp.Rendered), packed) })
}

// AddPicture adds a JPEG screenshot.
func (b *Bundle) AddPicture(jpeg []byte) error {
	b.picture = true
	return b.add(record.ScreenshotFile, jpeg)
}

func (b *Bundle) add(path string, compressed []byte) error {
	blob, err := b.store.PutCompressed(compressed)
	b.files = append(b.files, file{path, record.Sum(compressed), blob})
	b.size += int64(len(compressed))
	return err
}

// Commit writes the bundle as the evidence of a sighting.
func (b *Bundle) Commit(seen *record.Sighting) (record.Evidence, error) {
	site := seen.Rules.Crawl != nil
	edits := []git.Edit{{Path: record.TextPath(textName, site), ID: seen.Text, Dir: site}}
	slices.SortFunc(b.files, func(x, y file) int { return strings.Compare(x.path, y.path) })
	var sums []byte
	for _, f := range b.files {
		sums = fmt.Appendf(sums, "%s  %s\n", f.sum, f.path)
		edits = append(edits, git.Edit{Path: f.path, ID: f.blob})
	}
	blob, err := b.store.PutBlob(sums)
	if err != nil {
		return record.Evidence{}, err
	}
	commit, err := snapshot.Commit(b.store, git.Commit{}, append(edits, git.Edit{Path: SumsFile, ID: blob}),
		snapshot.Machine(seen.Seen), "Keep the evidence of a version\n\nVersion: "+string(seen.Version)+"\n")
	return record.Evidence{Commit: commit, Size: b.size, Sums: record.Sum(sums), Picture: b.picture}, err
}
