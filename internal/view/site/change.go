package site

import (
	"cmp"
	"strconv"

	"fineprint.example/fineprint/internal/record"
)

// change is a version set against the one that was accepted when it came.
type change struct {
	File          string
	Kind, Fate    badge
	Before, After *record.Sighting // Before is nil if nothing was accepted
	Events        []*record.Event  // the one that brought it, and what became of it
	pull          int
}

var fates = map[record.EventType]badge{
	record.EventProposed:   {warning, "Waiting for review"},
	record.EventReopened:   {warning, "Waiting for review"},
	record.EventAccepted:   {good, "Accepted"},
	record.EventRejected:   {bad, "Rejected"},
	record.EventSuperseded: {neutral, "Superseded"},
	record.EventWithdrawn:  {neutral, "Withdrawn"},
}

// changesOf finds the changes in a source's events, oldest first: each candidate, and each acceptance that no
// candidate shows, such as a revert or an edit by hand.
func changesOf(events []record.Event) (changes []*change) {
	var accepted, observed *record.Sighting
	candidates := map[int]*change{}
	add := func(kind badge, after *record.Sighting) *change {
		c := &change{File: "change-" + strconv.Itoa(len(changes)+1) + ".html", Kind: kind, Before: accepted, After: after}
		changes = append(changes, c)
		return c
	}
	for i := range events {
		event := &events[i]
		c := candidates[event.N]
		switch {
		case event.Type == record.EventObserved:
			observed = event.Sighting
		case event.Type == record.EventUnaccepted:
			accepted = nil
		case event.Type == record.EventProposed && cmp.Or(event.Sighting, observed) != nil:
			c = add(kindBadges[event.Kind], cmp.Or(event.Sighting, observed))
			candidates[event.N] = c
		case event.Acceptance != nil:
			after := &event.Acceptance.Sighting
			if event.Acceptance.Edited {
				c = add(badge{bad, "Edited by hand"}, after)
			} else if c == nil || c.After.Version != after.Version || !sameOrNone(c.Before, accepted) {
				if c != nil {
					c.note(event)
				}
				c = add(badge{notice, "Accepted text replaced"}, after)
			}
			accepted = after
		}
		if c != nil {
			c.note(event)
		}
	}
	return changes
}

func sameOrNone(a, b *record.Sighting) bool { return a == b || a.Same(b) }

func (c *change) note(event *record.Event) {
	c.pull = cmp.Or(event.Pull, c.pull)
	if event.Type != record.EventOpened {
		c.Fate = cmp.Or(fates[event.Type], c.Fate)
		c.Events = append(c.Events, event)
	}
}

type changePage struct {
	Frame frame
	Row   boardRow
	*change
	Older, Newer                string
	Pull                        *link
	Comparison                  comparison
	PictureBefore, PictureAfter string
}

// change writes the page of changes[i], and those of its pictures that are not yet among the written ones.
func (s site) change(row boardRow, changes []*change, i int, written map[record.Object]string) error {
	c := changes[i]
	page := changePage{Frame: s.frame(row.Title+", "+day(c.Events[0].At), folderToRoot), Row: row, change: c, Pull: pullLink(s.Links, c.pull)}
	if i > 0 {
		page.Older = changes[i-1].File
	}
	if i+1 < len(changes) {
		page.Newer = changes[i+1].File
	}
	var texts [2]record.Text
	var pictures [2]string
	for side, sighting := range []*record.Sighting{c.Before, c.After} {
		if sighting == nil {
			continue
		}
		var err error
		if texts[side], err = s.Text(sighting.Text); err != nil {
			return err
		}
		if pictures[side], err = s.picture(row.Folder, sighting.Evidence, written); err != nil {
			return err
		}
	}
	page.Comparison = compare(texts[0], texts[1], "Before", "After")
	page.PictureBefore, page.PictureAfter = pictures[0], pictures[1]
	return s.page(row.Folder+c.File, "change", page)
}

// picture returns the file of a screenshot in folder, or "" if there is none.
func (s site) picture(folder string, evidence record.Object, written map[record.Object]string) (string, error) {
	if file, known := written[evidence]; known || evidence == "" || s.Picture == nil {
		return file, nil
	}
	picture, ok := s.Picture(evidence)
	if !ok {
		written[evidence] = ""
		return "", nil
	}
	written[evidence] = "picture-" + record.Sum(picture)[:16] + ".jpg"
	return written[evidence], s.write(folder+written[evidence], picture)
}
