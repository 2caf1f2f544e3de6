// Package snapshot keeps texts in Git: as objects, as the accepted files under snapshots/ on the default branch,
// and as the commits that propose or accept them.
package snapshot

import (
	"errors"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/record"
)

// PutText stores a text: a page as a blob, a site as a tree.
func PutText(store *git.Store, text record.Text) (record.Object, error) {
	if !text.IsSite() {
		return store.PutBlob([]byte(text[0].Text))
	}
	edits := make([]git.Edit, len(text))
	for i, page := range text {
		blob, err := store.PutBlob([]byte(page.Text))
		if err != nil {
			return "", err
		}
		edits[i] = git.Edit{Path: page.Path, ID: blob}
	}
	return store.EditTree("", edits)
}

// LoadText is the inverse of PutText. The empty object gives no text.
func LoadText(store *git.Store, object record.Object) (record.Text, error) {
	if object == "" {
		return nil, nil
	}
	data, err := store.Blob(object)
	if err == nil || errors.Is(err, git.ErrMissing) {
		return record.PageText(string(data)), err
	}
	var text record.Text
	err = store.Walk(object, func(path string, e git.Entry) error {
		data, err := store.Blob(e.ID)
		text = append(text, record.Page{Path: path, Text: string(data)})
		return err
	})
	text.Sort()
	return text, err
}

// Place returns the edits that make a text the only one of a source below dir.
func Place(dir, id string, seen *record.Sighting) []git.Edit {
	site := seen.Rules.Crawl != nil
	return []git.Edit{
		{Path: dir + "/" + record.TextPath(id, !site)},
		{Path: dir + "/" + record.TextPath(id, site), ID: seen.Text, Dir: site},
	}
}

// FindText returns the text of a source below dir in a tree, or "".
func FindText(store *git.Store, tree record.Object, dir, id string) (record.Object, error) {
	for _, site := range []bool{false, true} {
		entry, found, err := store.Lookup(tree, dir+"/"+record.TextPath(id, site))
		if err != nil || found {
			return entry.ID, err
		}
	}
	return "", nil
}
