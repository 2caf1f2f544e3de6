package lookup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/archive/proof"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/site"
)

// Prove writes what the archive can show of a source at a time into a new or empty folder.
func (a *Lookup) Prove(ctx context.Context, id string, at time.Time, dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	s, err := a.named(id)
	if err != nil {
		return err
	}
	p, err := a.past(ctx)
	if err != nil {
		return err
	}
	sources, errReads := p.withReads(ctx, p.sources.Of(s.ID).IDs()...)
	authority, errAuthority := a.authority()
	if err := errors.Join(errReads, errAuthority); err != nil {
		return err
	}
	files, err := proof.Make(proof.Archive{
		History: p.ledger, State: s, Past: sources.Of(s.ID), Text: a.loader(ctx),
		Evidence:   func(commit record.Object) (evidence.Stored, error) { return a.Evidence(ctx, s, commit) },
		CheckToken: authority.check, Authority: authority.pem, Page: site.ProofPage,
	}, at, a.Env.Now())
	if err != nil {
		return err
	}
	root, err := openFolder(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, data := range files {
		if err := writeFile(root, name, data); err != nil {
			return err
		}
	}
	return nil
}
