package snapshot

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/record"
)

// Dir is the folder of accepted texts.
const Dir = "snapshots"

// Files names the objects of one source's snapshot. The zero Files is no snapshot.
type Files struct {
	Text, Provenance record.Object
}

// Of returns the files that an acceptance stands for.
func Of(a *record.Acceptance) Files {
	if a == nil {
		return Files{}
	}
	return Files{a.Text, a.Provenance}
}

// Find returns a source's snapshot in the root tree of a commit.
func Find(store *git.Store, tree record.Object, id string) (Files, error) {
	text, err := FindText(store, tree, Dir, id)
	if err != nil || text == "" {
		return Files{}, err
	}
	provenance, _, err := store.Lookup(tree, provenancePath(id))
	return Files{text, provenance.ID}, err
}

func provenancePath(id string) string { return Dir + "/" + id + ".json" }

// Moved returns the sorted ids of the sources whose files below dir differ between two root trees.
func Moved(store *git.Store, dir string, before, after record.Object) ([]string, error) {
	from, _, err := store.Lookup(before, dir)
	if err != nil {
		return nil, err
	}
	to, _, err := store.Lookup(after, dir)
	if err != nil || from.ID == to.ID {
		return nil, err
	}
	changes, err := store.DiffTrees(from.ID, to.ID)
	var ids []string
	for _, change := range changes {
		if id, _, inSite := strings.Cut(change.Path, ".pages/"); inSite {
			ids = append(ids, id)
		} else if id, isText := strings.CutSuffix(change.Path, ".txt"); isText {
			ids = append(ids, id)
		} else if id, isProvenance := strings.CutSuffix(change.Path, ".json"); isProvenance {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// Provenance is a snapshot's ".json" file. It says where the text came from even after a squash.
type Provenance struct {
	URL       string         `json:"url"`
	Version   record.Version `json:"version"`
	Candidate int            `json:"candidate"`
	Seen      time.Time      `json:"seen"`
	Rules     record.Rules   `json:"rules"`
	Extractor int            `json:"extractor"`
}

func provenanceOf(n int, seen *record.Sighting) Provenance {
	return Provenance{seen.URL, seen.Version, n, seen.Seen, seen.Rules, seen.Extractor}
}

// Describes reports whether this is the provenance of candidate n, which is the given sighting.
func (p Provenance) Describes(n int, seen *record.Sighting) bool {
	return p.Candidate == n && p.URL == seen.URL && p.Version == seen.Version && p.Seen.Equal(seen.Seen) &&
		p.Rules.Equal(seen.Rules) && p.Extractor == seen.Extractor
}

// ReadProvenance returns a snapshot's provenance. One that is absent or was edited past reading is the zero
// Provenance, which describes no candidate.
func ReadProvenance(store *git.Store, files Files) (Provenance, error) {
	if files.Provenance == "" {
		return Provenance{}, nil
	}
	data, err := store.Blob(files.Provenance)
	var p Provenance
	if err != nil || json.Unmarshal(data, &p) != nil {
		return Provenance{}, err
	}
	return p, nil
}

// Holds reports whether a root tree holds exactly the given candidate of a source.
func Holds(store *git.Store, tree record.Object, id string, c *record.Candidate) (bool, error) {
	files, err := Find(store, tree, id)
	if err != nil || files.Text != c.Text {
		return false, err
	}
	provenance, err := ReadProvenance(store, files)
	return provenance.Describes(c.N, &c.Sighting), err
}

// edits returns what makes a source's open candidate its snapshot.
func edits(store *git.Store, s *record.State) ([]git.Edit, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(provenanceOf(s.Candidate.N, &s.Candidate.Sighting)); err != nil {
		return nil, err
	}
	blob, err := store.PutBlob(data.Bytes())
	return append(Place(Dir, s.ID, &s.Candidate.Sighting), git.Edit{Path: provenancePath(s.ID), ID: blob}), err
}
