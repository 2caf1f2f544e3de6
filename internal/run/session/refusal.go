package session

import (
	"context"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/home"
	"fineprint.example/fineprint/internal/archive/ledger"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
)

// RefusedError holds, by source, what origin said against its page, such as that it shows a secret.
type RefusedError map[string]string

func (RefusedError) Error() string { return "origin refused a page" }

// offer is a ref that holds the page of one source alone.
type offer struct {
	home.Ref
	source string
}

// writeOffers writes the refs that origin takes, and fails with a RefusedError for the rest.
func (a *Session) writeOffers(ctx context.Context, offers []offer) error {
	refs := make([]home.Ref, len(offers))
	for i, o := range offers {
		refs[i] = o.Ref
	}
	refusals, err := a.Home.WriteEach(ctx, a.View, refs)
	if err != nil || len(refusals) == 0 {
		return err
	}
	refused := RefusedError{}
	for _, o := range offers {
		if said, is := refusals[o.Name]; is {
			refused[o.source] = said
		}
	}
	return refused
}

// writeEvidence goes before the ledger, and holds the text too. So a server that objects to a page does so here, where
// the page can be told from the rest. A ref in its way was left by a run that died before its ledger entry.
func (a *Session) writeEvidence(ctx context.Context) error {
	var offers []offer
	for _, kept := range a.Tracker.Kept {
		offers = append(offers, offer{home.Ref{Name: kept.Ref, Object: kept.Commit}, kept.Source})
	}
	return a.writeOffers(ctx, offers)
}

// findRefusedText is for a server that looks only at branches, and so took the evidence and refused the ledger. It
// offers each new text on a branch of its own, and deletes those again.
func (a *Session) findRefusedText(ctx context.Context) error {
	var offers []offer
	var probes []home.Ref
	for _, e := range a.Tracker.Events {
		if e.Type != record.EventObserved {
			continue
		}
		commit, err := snapshot.Commit(a.Home.Store, git.Commit{}, snapshot.Place(ledger.ObservedDir, e.Source, e.Sighting),
			snapshot.Machine(e.At), "Find the text that was refused\n")
		if err != nil {
			return err
		}
		name := record.BranchPrefix + "fineprint/probe/" + record.Slug(e.Source)
		offers, probes = append(offers, offer{home.Ref{Name: name, Object: commit}, e.Source}), append(probes, home.Ref{Name: name})
	}
	err := a.writeOffers(ctx, offers)
	_ = a.Home.Write(ctx, a.View, probes...) // one that stays does no harm, and the next search reuses it
	return err
}
