// Package site renders what people open in a browser: the static site of an archive ([Site]) and the page that
// fronts an exported proof ([ProofPage]).
//
// Both are pure: they take values and callbacks, and read no clock, file or network. Watched text reaches a page
// only through html/template, and each page's Content-Security-Policy forbids whatever it did not bring along.
package site

import (
	"time"

	"fineprint.example/fineprint/internal/record"
)

// WriteFile stores one file of a site. Its path is relative, with forward slashes, and safe on every system.
type WriteFile func(path string, data []byte) error

// Archive is all that a site shows.
type Archive struct {
	Status record.Status
	Links  record.Links
	Ledger record.Object             // the commit that all of it was read from
	Events map[string][]record.Event // by source, oldest first
	Reads  map[string][]Read         // by source, oldest first
	// Text returns the text that a Sighting's Text names.
	Text func(record.Object) (record.Text, error)
	// Picture returns the screenshot in a Sighting's Evidence, or false when there is none or it was pruned.
	Picture func(evidence record.Object) ([]byte, bool)
}

// Read is one attempt to read a source.
type Read struct {
	At      time.Time
	Outcome record.Outcome
	Reason  record.Reason
	Version record.Version // empty when it failed
}

// Proof is what an archive can show of one source at one time.
type Proof struct {
	ID, Name, URL string
	At            time.Time // the time in question
	Made          time.Time
	Ledger        record.Object

	// Observed is what the last good read at or before At showed, or nil.
	Observed     *record.Sighting
	ObservedText record.Text
	// Accepted is what was accepted at At, or nil.
	Accepted     *record.Acceptance
	AcceptedText record.Text

	Before, After *Read          // the nearest good reads on each side of At, or nil
	Failed        []Read         // the failed reads between those two
	Events        []record.Event // what became of the observed version

	Files        []ProofFile // the other files in the folder
	Picture      string      // the path of the screenshot among them, if any
	EvidenceNote string      // why the stored response is absent, if it is
	Stamp        *Stamp
}

// ProofFile is a file beside the proof's page.
type ProofFile struct{ Path, About string }

// Stamp is a time-stamp token, and the commands that link it to the text.
type Stamp struct {
	At    time.Time
	Steps []Step
}

// Step is one command, and what its success shows.
type Step struct{ Says, Command string }
