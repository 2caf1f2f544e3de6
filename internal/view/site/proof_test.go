package site

import (
	"testing"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/history"
)

func mustProve(t *testing.T, p history.Proof) string {
	t.Helper()
	page, err := ProofPage(p)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestAProofSaysNoMoreThanItsReadsShow(t *testing.T) {
	const (
		agree, partly, differ = "The page showed the same text", "Only part of the site was read", "gave different texts"
		unconfirmed, nothing  = "No later read confirms", "does not show what the page said"
	)
	for finding, adjust := range map[string]func(*history.Proof){
		agree:       func(*history.Proof) {},
		differ:      func(p *history.Proof) { p.Later, p.LaterText = &p.Accepted.Sighting, p.AcceptedText },
		partly:      func(p *history.Proof) { p.Unread = []history.UnreadPage{{URL: p.URL, Reason: record.ReasonBotWall}} },
		unconfirmed: func(p *history.Proof) { p.After = nil },
		nothing:     func(p *history.Proof) { p.Before, p.Observed, p.ObservedText = nil, nil, nil },
	} {
		t.Run(finding, func(t *testing.T) {
			p := sampleProof()
			adjust(&p)
			page := mustProve(t, p)
			wantAll(t, page, finding)
			for _, other := range []string{agree, partly, differ, unconfirmed, nothing} {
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
		"On success it prints Verification: OK.", "The observed text was never accepted.", "All prices include VAT.",
	)
}

func TestAProofOfTheAcceptedTextWithoutAStamp(t *testing.T) {
	p := sampleProof()
	p.Accepted.Version, p.AcceptedText, p.Stamp = p.Observed.Version, p.ObservedText, nil
	p.Pruned, p.Decisions[0].Type = true, record.EventAccepted
	page := mustProve(t, p)
	wantAll(t, page, "It is the observed text.", "no independent time-stamp", "it was pruned", p.Observed.URL)
	wantNone(t, page, "The difference", "authority attests", "never accepted")
}

func TestAProofOfNothing(t *testing.T) {
	failed := []history.Read{{At: start, Outcome: record.Unreadable, Reason: record.ReasonBotWall}}
	wantAll(t, mustProve(t, history.Proof{ID: "terms", Finding: history.Finding{At: start, Failed: failed}}), "No text was accepted", "bot_wall")
}

func TestATokenThatWasNotCheckedAttestsNothing(t *testing.T) {
	p := sampleProof()
	p.Stamp = &history.Stamp{Unchecked: true}
	page := mustProve(t, p)
	wantAll(t, page, "Fineprint cannot check")
	wantNone(t, page, "authority attests")
}
