package site

import (
	"testing"

	"fineprint.example/fineprint/internal/record"
)

func mustProve(t *testing.T, p Proof) string {
	t.Helper()
	page, err := ProofPage(p)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestAProofSaysNoMoreThanItsReadsShow(t *testing.T) {
	const agree, differ, unconfirmed, nothing = "showed the same text", "gave different texts", "No later read confirms", "does not show what the page said"
	for finding, adjust := range map[string]func(*Proof){
		agree:       func(*Proof) {},
		differ:      func(p *Proof) { p.After.Version = "another" },
		unconfirmed: func(p *Proof) { p.After = nil },
		nothing:     func(p *Proof) { p.Before, p.Observed, p.ObservedText = nil, nil, nil },
	} {
		t.Run(finding, func(t *testing.T) {
			p := sampleProof()
			adjust(&p)
			page := mustProve(t, p)
			wantAll(t, page, finding)
			for _, other := range []string{agree, differ, unconfirmed, nothing} {
				if other != finding {
					wantNone(t, page, other)
				}
			}
		})
	}
}

func TestAProofHoldsTheGapTheRulesTheTextsAndWhoAccepted(t *testing.T) {
	p := sampleProof()
	wantAll(t, mustProve(t, p),
		"2 days apart", "11 hours earlier", "1 day 13 hours later", "3 March 2027, 06:17:00 UTC: no page came",
		`<code>^\d&#43; guests online$</code>`, "<code>main</code>", "<bdi>editor</bdi>", "<bdi>counsel</bdi>", "was rejected",
		latest, dearer, "<del>Friday</del>", "<ins>Thursday</ins>", string(p.Observed.Version), "openssl ts -verify",
	)
}

func TestAProofOfTheAcceptedTextWithoutAStamp(t *testing.T) {
	p := sampleProof()
	p.Accepted.Version, p.AcceptedText, p.Stamp = p.Observed.Version, p.ObservedText, nil
	p.URL, p.EvidenceNote = "https://bar.example/moved-since", "The stored response was pruned."
	page := mustProve(t, p)
	wantAll(t, page, "It is the observed text.", "no independent time stamp", p.EvidenceNote, p.Observed.URL)
	wantNone(t, page, "The difference", "authority attests", "moved-since")
}

func TestAProofOfNothing(t *testing.T) {
	wantAll(t, mustProve(t, Proof{ID: "terms", At: start, Failed: []Read{{At: start, Outcome: record.Unreadable, Reason: record.ReasonBotWall}}}),
		"No text was accepted", "bot_wall")
}
