package lookup

import (
	"context"
	"errors"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/run/session"
	"fineprint.example/fineprint/internal/view/site"
)

// Report writes the archive's static site into a folder.
func (a *Lookup) Report(ctx context.Context, dir string) error {
	history, err := a.History(ctx)
	if err != nil {
		return err
	}
	events, errEvents := a.Log(ctx, "")
	reads, errReads := history.Reads("")
	pictured, errPictures := a.FetchEvidence(ctx, func(e record.Evidence) bool { return e.Picture })
	if err := errors.Join(errEvents, errReads, errPictures); err != nil {
		return err
	}

	archive := site.Archive{
		Status: claim.Status(a.Ledger.States, a.Env.Now()), Links: a.Links(), Ledger: a.View.Ledger(),
		Events: map[string][]record.Event{}, Reads: map[string][]site.Read{},
		Text: func(object record.Object) (record.Text, error) { return a.Text(ctx, object) },
		Picture: func(commit record.Object) ([]byte, bool) {
			if !pictured[commit] {
				return nil, false
			}
			stored, err := evidence.Open(a.Home.Store, commit)
			var jpeg []byte
			if err == nil {
				jpeg, err = stored.File(record.ScreenshotFile)
			}
			a.Fail(err)
			return jpeg, err == nil
		},
	}
	for _, e := range events {
		archive.Events[e.Source] = append(archive.Events[e.Source], e)
	}
	bySource := map[string][]record.ReadEntry{}
	for _, read := range reads {
		bySource[read.Source] = append(bySource[read.Source], read)
	}
	for id, own := range bySource {
		archive.Reads[id] = readsOf(own, archive.Events[id])
	}
	err = site.Site(archive, func(path string, data []byte) error { return session.WriteBelow(dir, path, data) })
	return errors.Join(err, a.Fault)
}
