package run

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/view/site"
)

// Report writes the archive's static site into a folder.
func (a *Archive) Report(ctx context.Context, dir string) error {
	history, err := a.history(ctx)
	if err != nil {
		return err
	}
	events, errEvents := a.Log(ctx, "")
	reads, errReads := history.Reads("")
	pictured, errPictures := a.fetchEvidence(ctx, func(e record.Evidence) bool { return e.Picture })
	if err := errors.Join(errEvents, errReads, errPictures); err != nil {
		return err
	}

	archive := site.Archive{
		Status: claim.Status(a.ledger.States, a.env.now()), Links: a.Links(), Ledger: a.view.Ledger(),
		Events: map[string][]record.Event{}, Reads: map[string][]site.Read{},
		Text: func(object record.Object) (record.Text, error) { return a.text(ctx, object) },
		Picture: func(commit record.Object) ([]byte, bool) {
			if !pictured[commit] {
				return nil, false
			}
			stored, err := evidence.Open(a.home.Store, commit)
			var jpeg []byte
			if err == nil {
				jpeg, err = stored.File(record.ScreenshotFile)
			}
			a.fail(err)
			return jpeg, err == nil
		},
	}
	for _, e := range events {
		archive.Events[e.Source] = append(archive.Events[e.Source], e)
	}
	for _, own := range groupBy(reads, func(r record.ReadEntry) string { return r.Source }) {
		archive.Reads[own[0].Source] = readsOf(own, archive.Events[own[0].Source])
	}
	err = site.Site(archive, func(path string, data []byte) error { return writeBelow(dir, path, data) })
	return errors.Join(err, a.fault)
}

// fetchEvidence makes the wanted evidence readable in one fetch, and returns the commits whose refs are as recorded.
func (a *Archive) fetchEvidence(ctx context.Context, wanted func(record.Evidence) bool) (map[record.Object]bool, error) {
	var commits []record.Object
	present := map[record.Object]bool{}
	for _, s := range a.ledger.States {
		for _, e := range s.Evidence {
			if wanted(e) && !present[e.Commit] && a.view.Refs[record.EvidenceRef(s.ID, e.N)] == e.Commit {
				commits, present[e.Commit] = append(commits, e.Commit), true
			}
		}
	}
	return present, a.home.Fetch(ctx, 1, commits...)
}

// writeBelow writes a file at a slash-separated path, which cannot lead out of dir.
func writeBelow(dir, path string, data []byte) error {
	local, err := filepath.Localize(path)
	if err != nil {
		return &os.PathError{Op: "write", Path: path, Err: err}
	}
	file := filepath.Join(dir, local)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o644)
}
