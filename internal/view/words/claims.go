package words

import (
	"cmp"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/text/diff"
)

// ClaimNote is what a candidate means for one claim, in plain text.
type ClaimNote struct {
	ID, Text string
	// Alarm is set when accepting the candidate ends the claim.
	Alarm bool
	// Quote is the sentence of the new text that is nearest to a quote which is gone.
	Quote string
}

// ClaimNotes puts the claims that the new text contradicts first.
func (r Review) ClaimNotes(change diff.Change) []ClaimNote {
	var alarms, others []ClaimNote
	for _, c := range r.State.Claims {
		if c.Says == "" && c.Quote == "" {
			continue
		}
		note := ClaimNote{ID: c.ID, Text: fullStop("we say "+quoted(cmp.Or(c.Says, c.Quote))) + " Check that this holds."}
		if c.Candidate == nil {
			others = append(others, note)
			continue
		}
		reading := *c.Candidate
		if note.Alarm = claim.Contradicts(&c, &reading); !note.Alarm {
			if !c.OnlySays() {
				note.Text = fullStop(Reading(c.Claim, reading, "the new text"))
			}
			others = append(others, note)
			continue
		}
		nearest := cmp.Or(claim.Successor(cmp.Or(c.Quote, reading.Words), change), reading.Nearest)
		reading.Nearest = ""
		switch note.Text = fullStop(disagreement(c.Says, &reading, "the new text")); {
		case c.OnlySays():
			note.Text = "we say " + quoted(c.Says) + ", and those words are gone from the text." +
				Pick(nearest == "", "", " It now says “"+Clip(nearest, maxMessage)+"”")
		case c.Quote != "":
			note.Quote = nearest
		}
		alarms = append(alarms, note)
	}
	return append(alarms, others...)
}

// QuoteKey returns the line for a source's file that makes the nearest sentence the claim's quote. It needs no escapes,
// since a quote holds whatever its quotation marks.
func (n ClaimNote) QuoteKey() string {
	return `quote = "` + strings.NewReplacer(`"`, "'", "`", "'", `\`, "").Replace(n.Quote) + `"`
}

// disagreement sets what we say against what a claim read in a text.
func disagreement(says string, reading *record.Reading, text string) string {
	switch {
	case reading != nil && reading.Words != "":
		ours := Pick(says == "" || says == reading.Words, "", "we say "+quoted(says)+", but ")
		return ours + text + " does not have the words " + quoted(reading.Words) +
			Pick(reading.Nearest == "", "", "; the nearest are “"+Clip(reading.Nearest, maxMessage)+"”")
	case reading == nil || !reading.Found:
		return "we say " + quoted(says) + ", but its pattern finds nothing in " + text
	case reading.Other != "":
		return "its pattern reads both " + quoted(reading.Value) + " and " + quoted(reading.Other) + " in " + text
	}
	return "we say " + quoted(says) + ", but " + text + " says " + quoted(reading.Value)
}

// Reading says what a claim reads in a text, which is named as in "the new text".
func Reading(c record.Claim, reading record.Reading, text string) string {
	switch {
	case !reading.Agrees && c.OnlySays():
		return "we say " + quoted(c.Says) + ", and " + text + " does not have those words"
	case !reading.Agrees:
		return disagreement(c.Says, &reading, text)
	case c.Pattern == "":
		return text + " has the words " + quoted(reading.Words)
	}
	return text + " says " + quoted(reading.Value) + ", as we do"
}
