package record

import "time"

// DefaultClaim is the id of the one claim that a source has when its file states none.
const DefaultClaim = "source"

// Claim is a statement that we publish and that rests on a source.
type Claim struct {
	ID      string `json:"id"`
	Says    string `json:"says,omitempty"`
	Pattern string `json:"pattern,omitempty"` // its first group, or else the whole match, is their value
	Quote   string `json:"quote,omitempty"`   // words copied from the page
	// LastDay is the last day of what we publish, as in "2027-03-31". Ends is the midnight after it in the source's
	// time zone. Both are zero for no end.
	LastDay string    `json:"last_day,omitempty"`
	Ends    time.Time `json:"ends,omitzero"`
}

// ClaimState is a claim, what its pattern reads, and what people were last told of it.
type ClaimState struct {
	Claim
	Accepted  *Reading `json:"accepted,omitempty"`
	Pending   *Reading `json:"pending,omitempty"`
	Confirmed bool     `json:"confirmed,omitempty"`
	Lapsed    bool     `json:"lapsed,omitempty"`
}

// Reading is what a claim's pattern found in one version.
type Reading struct {
	Version Version `json:"version"`
	Found   bool    `json:"found,omitempty"`
	Value   string  `json:"value,omitempty"`
	Agrees  bool    `json:"agrees,omitempty"`
}

// Warnings holds the ends that a digest has already warned of.
type Warnings struct {
	Deadline time.Time `json:"deadline,omitzero"`
	Expiry   time.Time `json:"expiry,omitzero"`
}

// Check is an editorial check: a person looked at the source.
type Check struct {
	At    time.Time `json:"at"`
	By    string    `json:"by"`
	URL   string    `json:"url"`
	Scope string    `json:"scope"`
	OK    bool      `json:"ok"`
	Text  string    `json:"text,omitempty"` // what they pasted
}
