package lookup

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"

	"fineprint.example/fineprint/internal/archive/evidence"
	"fineprint.example/fineprint/internal/archive/ledger"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/forge/timestamp"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/plan"
	"fineprint.example/fineprint/internal/run/session"
)

// Verification is what Verify checked, and the damage that it found.
type Verification struct {
	Entries   int      `json:"entries"`
	Snapshots int      `json:"snapshots"`
	Evidence  int      `json:"evidence"`
	Tokens    int      `json:"tokens"`
	Waiting   int      `json:"tokens_waiting"`
	Damage    []string `json:"damage"`
}

func (v *Verification) damaged(format string, args ...any) {
	v.Damage = append(v.Damage, fmt.Sprintf(format, args...))
}

// Verify checks the whole archive: the ledger's chain and tokens, each snapshot and open candidate against what was
// observed, and all evidence against its hashes.
func (a *Lookup) Verify(ctx context.Context) (Verification, error) {
	v := Verification{Damage: []string{}}
	history, err := a.History(ctx)
	if err != nil {
		return v, err
	}
	commits, err := ledger.Commits(a.Home.Store, a.View.Ledger())
	if err != nil {
		return v, err
	}
	damage, err := ledger.Verify(commits)
	v.Entries, v.Damage = len(history), append(v.Damage, damage...)
	for _, name := range plan.UnrecordedBranches(a.Ledger.States, a.View.Refs) {
		v.damaged("no ledger entry records the branch %s: the last entries were dropped, or it was made by hand", name)
	}
	return v, errors.Join(err, a.ForgeDown, a.verifyTokens(&v, history), a.verifySnapshots(ctx, &v), a.verifyWorkTree(&v), a.verifyEvidence(ctx, &v))
}

func (a *Lookup) verifyTokens(v *Verification, history ledger.History) error {
	roots, _, err := a.stampRoots()
	if err != nil {
		return err
	}
	for i, entry := range history {
		token, waiting, err := history[i:].Token()
		switch {
		case err != nil:
			return err
		case waiting:
			v.Waiting++
		case token != nil:
			v.Tokens++
			if _, err := timestamp.Verify(token, entry.SealBytes, roots); err != nil {
				v.damaged("ledger entry %d: its time-stamp token is forged, or its authority is not in timestamp_ca: %v", entry.Seal.Entry, err)
			}
		case entry.Seal.Stamp:
			v.damaged("ledger entry %d: its time-stamp token was dropped", entry.Seal.Entry)
		}
	}
	return nil
}

// stampRoots returns the certificates of timestamp_ca, and nil for the system's where that is not set.
func (a *Lookup) stampRoots() (*x509.CertPool, []byte, error) {
	path := a.Config.Settings.TimestampCA
	if path == "" {
		return nil, nil, nil
	}
	pem, err := a.Home.File(a.View, path)
	if err != nil {
		return nil, nil, fmt.Errorf("timestamp_ca: %w", err)
	}
	roots, err := timestamp.Roots(pem)
	return roots, pem, err
}

func (a *Lookup) verifySnapshots(ctx context.Context, v *Verification) error {
	ids, err := snapshot.Moved(a.Home.Store, snapshot.Dir, "", a.View.Main.Tree)
	if err != nil {
		return err
	}
	for _, id := range ids {
		v.Snapshots++
		s := a.Ledger.State(id)
		switch {
		case s == nil || s.Accepted == nil:
			v.damaged("the snapshot of %s was written by hand: no read showed it", id)
		case s.Accepted.Edited:
			v.damaged("the snapshot of %s was edited by hand (by %s, in commit %.12s): it is no version that a read showed", id, s.Accepted.By, s.Accepted.Commit)
		default:
			text, err := a.Text(ctx, s.Accepted.Text)
			if err != nil {
				return err
			}
			if text.Version() != s.Accepted.Version {
				v.damaged("the snapshot of %s does not have the SHA-256 of version %s", id, s.Accepted.Version.Short())
			}
		}
	}
	for _, s := range a.Ledger.States {
		if s.Pending != nil && s.Pending.Edited {
			v.damaged("the branch %s was edited by hand: it is no version that a read showed", record.CandidateBranch(s.ID, s.Pending.N))
		}
	}
	return nil
}

// verifyWorkTree checks the copies of the snapshots that people open.
func (a *Lookup) verifyWorkTree(v *Verification) error {
	edited, err := a.Home.Checkout.Edited(snapshot.Dir)
	for _, path := range edited {
		v.damaged("%s was edited in this checkout, and not committed: git checkout HEAD -- %s undoes that", path, snapshot.Dir)
	}
	return err
}

func (a *Lookup) verifyEvidence(ctx context.Context, v *Verification) error {
	if _, err := a.FetchEvidence(ctx, func(record.Evidence) bool { return true }); err != nil {
		return err
	}
	unwritten := session.ProposedIn(a.Tracker.Events)
	for _, s := range a.Ledger.States {
		for _, entry := range s.Evidence {
			if unwritten[session.CandidateID{Source: s.ID, N: entry.N}] != nil {
				continue
			}
			v.Evidence++
			ref := record.EvidenceRef(s.ID, entry.N)
			switch held := a.View.Refs[ref]; {
			case held == "":
				v.damaged("the evidence %s is missing", ref)
			case held != entry.Commit:
				v.damaged("the evidence %s was swapped: it holds commit %.12s, and the ledger recorded %.12s", ref, held, entry.Commit)
			case entry.Sums != "": // empty where the ledger that recorded it was lost
				stored, err := evidence.Open(a.Home.Store, held)
				if err == nil {
					err = stored.Each(entry, func(string, []byte) error { return nil })
				}
				if err != nil {
					v.damaged("the evidence %s is damaged: %v", ref, err)
				}
			}
		}
	}
	return nil
}
