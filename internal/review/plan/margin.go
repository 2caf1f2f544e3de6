package plan

import (
	"slices"

	"fineprint.example/fineprint/internal/record"
)

// quotedPerHost is how many lines of its margins a digest quotes of one host.
const quotedPerHost = 20

// MergeNotes makes one event of the old notes on each source's margin, so that they do not pile up between two
// digests. One with an alert word stays as it is.
func MergeNotes(a *record.Archive, old func(record.Event) bool) {
	first := map[string]int{}
	merged := a.News[:0]
	for _, e := range a.News {
		i, has := first[e.Source]
		switch {
		case e.Type != record.EventMargin || e.IsAlert() || !old(e):
		case has:
			sum := &merged[i].Summary
			sum.Added, sum.Removed = sum.Added+e.Summary.Added, sum.Removed+e.Summary.Removed
			addEdits(sum, e.Summary)
			continue
		default:
			first[e.Source] = len(merged)
		}
		merged = append(merged, e)
	}
	a.News = merged
}

// notesByHost sums up the notes on margins, once for each host.
func notesByHost(events []record.Event, host func(id string) string) (notes []record.MarginNote) {
	index, named := map[string]int{}, map[string]bool{}
	for _, e := range events {
		h := host(e.Source)
		if _, known := index[h]; !known {
			index[h], notes = len(notes), append(notes, record.MarginNote{Host: h})
		}
		note := &notes[index[h]]
		if !named[e.Source] {
			named[e.Source], note.Sources = true, append(note.Sources, e.Source)
		}
		// The pages of a host share their menus, so the most that moved on one page is nearer the truth than a sum.
		sum := &note.Summary
		sum.Added, sum.Removed = max(sum.Added, e.Summary.Added), max(sum.Removed, e.Summary.Removed)
		addEdits(sum, e.Summary)
	}
	return notes
}

// addEdits adds the quoted lines that sum lacks. Where there is no room for all, those of an alert go first.
func addEdits(sum *record.Summary, more record.Summary) {
	unquoted := max(sum.EditCount-len(sum.Edits), more.EditCount-len(more.Edits))
	edits := union(sum.Edits, more.Edits)
	if len(more.Alerts) > 0 {
		edits = union(more.Edits, sum.Edits)
	}
	sum.Edits, sum.EditCount = edits[:min(len(edits), quotedPerHost)], len(edits)+unquoted
	sum.Alerts = union(sum.Alerts, more.Alerts)
}

// union returns a, followed by what b adds to it. Neither is changed.
func union[T comparable](a, b []T) []T {
	a = slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}
