package site

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/history"
	"fineprint.example/fineprint/internal/text/diff"
	"fineprint.example/fineprint/internal/view/words"
)

// change is a version set against the one that was accepted when it came. Where nothing is ever accepted, it is set
// against the version before it.
type change struct {
	File          string
	Kind, Fate    badge
	Before, After *history.Version // Before is nil for the first
	Events        []*record.Event  // the one that brought it, and what became of it
	// IsNews is set when the page, or what people paste of it, says something new.
	IsNews  bool
	summary record.Summary
	pull    int
}

// At returns when the change came.
func (c *change) At() time.Time { return c.Events[0].At }

// Reviewed reports whether Before is an accepted version.
func (c *change) Reviewed() bool {
	return c.Events[0].Type != record.EventChanged && c.After.Pasted == nil
}

// Summary says in a few plain lines what changed: its first moves and changed words, or else its size.
func (c *change) Summary() []string {
	if c.summary.Added+c.summary.Removed == 0 {
		return []string{words.Event(*c.Events[0])}
	}
	if lines := words.SummaryLines(c.summary); len(lines) > 0 {
		return lines
	}
	return []string{words.SummarySize(c.summary) + "."}
}

// Alerts returns the source's alert words that stood in the changed lines.
func (c *change) Alerts() []string { return c.summary.Alerts }

var fates = map[record.EventType]badge{
	record.EventProposed:   {warning, "Waiting for review"},
	record.EventReopened:   {warning, "Waiting for review"},
	record.EventAccepted:   {good, "Accepted"},
	record.EventRejected:   {bad, "Rejected"},
	record.EventSuperseded: {neutral, "Superseded"},
	record.EventWithdrawn:  {neutral, "Withdrawn"},
	record.EventRemoved:    {neutral, "Never reviewed"},
	record.EventReviewOff:  {neutral, "Never reviewed"},
}

// changeFinder goes through a source's events in the ledger's order.
type changeFinder struct {
	changes                      []*change
	accepted, observed, previous *history.Version // previous is the text before the observed one
	reviewed                     *history.Version // accepted last, whatever was done to its snapshot since
	candidates                   map[int]*change
	waiting                      *change
}

// changesOf finds a source's changes, oldest first: each candidate, each acceptance that no candidate shows (a revert,
// an edit by hand), each new text of a source without review, and each text pasted for a manual one.
func changesOf(events []record.Event, manual bool) []*change {
	f := changeFinder{candidates: map[int]*change{}}
	for i := range events {
		if e := &events[i]; e.Type != record.EventChecked || manual {
			if c := f.changeOf(e); c != nil {
				c.note(e)
			}
		}
	}
	return f.changes
}

// changeOf returns the change that an event speaks of, if any, and adds it if it is new.
func (f *changeFinder) changeOf(e *record.Event) *change {
	c := f.candidates[e.N]
	switch pasted := history.Pasted(*e); {
	case e.Type == record.EventObserved:
		f.previous, f.observed = f.observed, &history.Version{Sighting: *e.Sighting}
	case e.Type == record.EventUnaccepted:
		f.accepted = nil
	case e.Type == record.EventChanged:
		return f.add(kindBadges[record.KindChange], f.previous, f.observed, true)
	case pasted != nil && (f.observed == nil || f.observed.Version != pasted.Version):
		f.previous, f.observed = f.observed, pasted
		return f.add(badge{notice, "Pasted"}, f.previous, pasted, f.previous != nil)
	case e.Type == record.EventRemoved && f.waiting != nil && f.waiting.Fate == fates[record.EventProposed]:
		return f.waiting
	case e.Type == record.EventProposed && e.Sighting != nil:
		before := f.accepted
		if e.Kind == record.KindChange { // an edit by hand hides no part of a change
			before = cmp.Or(f.reviewed, before)
		}
		// A rename offers the open candidate again under another number, and so does an edit of the snapshot.
		if c = f.waiting; c == nil || !c.After.Same(e.Sighting) || !c.After.Seen.Equal(e.Sighting.Seen) || c.Before != before {
			c = f.add(kindBadges[e.Kind], before, &history.Version{Sighting: *e.Sighting}, e.Kind == record.KindChange)
		}
		f.candidates[e.N], f.waiting = c, c
	case e.Acceptance != nil:
		after := &history.Version{Sighting: e.Acceptance.Sighting}
		if e.Acceptance.Edited {
			c = f.add(badge{bad, "Edited by hand"}, f.accepted, after, false)
		} else if c == nil || c.After.Version != after.Version || !sameOrNone(c.Before, f.accepted) && c.Before != f.reviewed {
			if c != nil {
				c.note(e)
			}
			c = f.add(badge{notice, "Accepted text replaced"}, f.accepted, after, false)
		}
		if f.accepted = after; !e.Acceptance.Edited {
			f.reviewed = after
		}
	}
	return c
}

func (f *changeFinder) add(kind badge, before, after *history.Version, isNews bool) *change {
	c := &change{File: "change-" + strconv.Itoa(len(f.changes)+1) + ".html", Kind: kind, Before: before, After: after, IsNews: isNews}
	f.changes = append(f.changes, c)
	return c
}

func sameOrNone(a, b *history.Version) bool {
	return a == b || a != nil && b != nil && a.Same(&b.Sighting)
}

func (c *change) note(event *record.Event) {
	if c.Events == nil {
		c.summary = event.Summary
		if c.After.Pasted != nil && c.Before != nil && c.Before.Pasted != nil { // a check records no comparison
			c.summary = diff.Summarize(record.PageText(c.Before.Pasted.Text), record.PageText(c.After.Pasted.Text))
		}
	}
	c.pull = cmp.Or(event.Pull, c.pull)
	if event.Type != record.EventOpened {
		c.Fate = cmp.Or(fates[event.Type], c.Fate)
		c.Events = append(c.Events, event)
	}
}

type changePage struct {
	Frame  frame
	Source *shelf
	*change
	Older, Newer string
	// The places of Before and After among the versions, from 1, or 0 for a text that no read showed.
	From, To   int
	Pull       *link
	Comparison comparison
	Pictures   []picture
	Pictured   string // the page of a site that they show
}

type picture struct{ Caption, File string }

// change writes the page of a source's i-th change, with its pictures.
func (r report) change(s *shelf, i int) error {
	c := s.changes[i]
	page := changePage{
		Frame:  frame{Title: s.Title() + ", " + day(c.At()), Root: folderToRoot},
		Source: s, change: c, To: s.number(&c.After.Sighting), Pull: pullLink(r.Links, c.pull),
	}
	if i > 0 {
		page.Older = s.changes[i-1].File
	}
	if i+1 < len(s.changes) {
		page.Newer = s.changes[i+1].File
	}
	var before record.Text
	after, err := c.After.Load(r.Text)
	if err == nil && c.Before != nil {
		page.From = s.number(&c.Before.Sighting)
		before, err = c.Before.Load(r.Text)
	}
	if err != nil {
		return err
	}
	page.Comparison = compare(before, after, "Before", "After", c.Alerts()...)
	if err := r.pictures(&page); err != nil {
		return err
	}
	return r.page(s.Folder()+c.File, "change", page)
}

// pictures writes a change's pictures. Both are in the new version's evidence, and mark what differed when it was first
// seen, so they do not show a later change that sets it against another text.
func (r report) pictures(page *changePage) error {
	s := page.Source
	kept, _ := s.State.KeptEvidence(page.After.Evidence)
	first := s.changes[slices.IndexFunc(s.changes, func(c *change) bool { return c.After.Evidence == page.After.Evidence })]
	if !sameOrNone(first.Before, page.Before) {
		return nil
	}
	page.Pictured = kept.Pictured
	for _, side := range []struct {
		caption, file string
		kept          bool
	}{{"Before", record.BeforeFile, kept.Before}, {"After", record.PictureFile, kept.Picture}} {
		if !side.kept {
			continue
		}
		jpeg, err := r.Picture(kept.Commit, side.file)
		if jpeg == nil || err != nil {
			return err
		}
		page.Pictures = append(page.Pictures, picture{side.caption, pictureFile(jpeg)})
		if err := r.write(s.Folder()+pictureFile(jpeg), jpeg); err != nil {
			return err
		}
	}
	return nil
}
