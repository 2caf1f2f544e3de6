package claim

import (
	"cmp"
	"slices"

	"fineprint.example/fineprint/internal/record"
)

// Configure gives a state the claims of its source's file, and reports whether any moved. Call it before decisions
// are taken in, so that a new claim is held against the text that it was written beside.
func Configure(s *record.State, claims []record.Claim) bool {
	moved := !slices.EqualFunc(s.Claims, claims, func(have record.ClaimState, want record.Claim) bool { return have.Equal(want) })
	if moved {
		states := make([]record.ClaimState, len(claims))
		for i, want := range claims {
			if old := Find(s, want.ID); old != nil {
				states[i] = *old
			}
			rewrite(s, &states[i], want)
		}
		s.Claims = states
	}
	for i := range s.Claims {
		if c := &s.Claims[i]; c.OnlySays() && c.Accepted == nil && c.Earlier == "" && hasAccepted(s) {
			c.Earlier = s.Accepted.Text
		}
	}
	return moved
}

func rewrite(s *record.State, c *record.ClaimState, want record.Claim) {
	reworded := c.ID != want.ID || c.Says != want.Says || c.Pattern != want.Pattern || c.Quote != want.Quote
	if reworded {
		c.Accepted, c.Candidate, c.Stood = nil, nil, false
	}
	if reworded || c.LastDay != want.LastDay {
		c.Unchecked = latestCheck(s, c) != nil
	}
	c.Claim = want
}

// Find returns the claim with this id, or nil.
func Find(s *record.State, id string) *record.ClaimState {
	if i := slices.IndexFunc(s.Claims, func(c record.ClaimState) bool { return c.ID == id }); i >= 0 {
		return &s.Claims[i]
	}
	return nil
}

// Attest makes a check the latest one of the claims that it is about, as they stand now.
func Attest(s *record.State, check *record.Check) {
	if check.Claim == "" {
		s.Check = check
	}
	for i := range s.Claims {
		c := &s.Claims[i]
		switch check.Claim {
		case "":
			c.Check = nil
		case c.ID:
			c.Check = check
		default:
			continue
		}
		c.Unchecked = false
		// What we say holds beside the text that is accepted now, so only words that stand in that can still be lost.
		if check.OK {
			c.Stood, c.Earlier = false, s.AcceptedText()
		}
	}
}

// Mended lays an edit over a claim. A quote takes the place of a pattern.
func Mended(c, edit record.Claim) record.Claim {
	c.Says, c.Quote, c.LastDay = cmp.Or(edit.Says, c.Says), cmp.Or(edit.Quote, c.Quote), cmp.Or(edit.LastDay, c.LastDay)
	if edit.Quote != "" {
		c.Pattern = ""
	}
	return c
}
