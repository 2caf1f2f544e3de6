package run

import (
	"context"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/home"
	"fineprint.example/fineprint/internal/archive/ledger"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
)

// refusedError holds, by source, what origin said against its page, such as that it shows a secret.
type refusedError map[string]string

func (refusedError) Error() string { return "origin refused a page" }

// offer is a ref that holds the page of one source alone.
type offer struct {
	home.Ref
	source string
}

// writeOffers writes the refs that origin takes, and fails with a refusedError for the rest.
func (a *Archive) writeOffers(ctx context.Context, offers []offer) error {
	refs := make([]home.Ref, len(offers))
	for i, o := range offers {
		refs[i] = o.Ref
	}
	refusals, err := a.home.WriteEach(ctx, a.view, refs)
	if err != nil || len(refusals) == 0 {
		return err
	}
	refused := refusedError{}
	for _, o := range offers {
		if said, is := refusals[o.Name]; is {
			refused[o.source] = said
		}
	}
	return refused
}

// writeEvidence goes before the ledger, and holds the text too. So a server that objects to a page does so here, where
// the page can be told from the rest. A ref in its way was left by a run that died before its ledger entry.
func (a *Archive) writeEvidence(ctx context.Context) error {
	var offers []offer
	for _, e := range a.tracker.Events {
		if e.Type == record.EventProposed && e.Sighting.Evidence != "" {
			offers = append(offers, offer{home.Ref{Name: record.EvidenceRef(e.Source, e.N), Object: e.Sighting.Evidence}, e.Source})
		}
	}
	return a.writeOffers(ctx, offers)
}

// findRefusedText is for a server that looks only at branches, and so took the evidence and refused the ledger. It
// offers each new text on a branch of its own, and deletes those again.
func (a *Archive) findRefusedText(ctx context.Context) error {
	var offers []offer
	var probes []home.Ref
	for _, e := range a.tracker.Events {
		if e.Type != record.EventObserved {
			continue
		}
		commit, err := snapshot.Commit(a.home.Store, git.Commit{}, snapshot.Place(ledger.ObservedDir, e.Source, e.Sighting),
			snapshot.Machine(e.At), "Find the text that was refused\n")
		if err != nil {
			return err
		}
		name := record.BranchPrefix + "fineprint/probe/" + record.Slug(e.Source)
		offers, probes = append(offers, offer{home.Ref{Name: name, Object: commit}, e.Source}), append(probes, home.Ref{Name: name})
	}
	err := a.writeOffers(ctx, offers)
	_ = a.home.Write(ctx, a.view, probes...) // one that stays does no harm, and the next search reuses it
	return err
}

// refuse turns the reads whose page origin refused into failures, and reports whether there were any.
func refuse(readings []*reading, refused refusedError) bool {
	found := false
	for _, r := range readings {
		if said, is := refused[r.state.ID]; is && r.Failure == nil {
			r.Failure, found = &record.Failure{Reason: record.ReasonPushRefused, Detail: "Origin did not take the page: " + said + "."}, true
		}
	}
	return found
}
