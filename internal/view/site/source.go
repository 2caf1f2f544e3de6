package site

import (
	"slices"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/words"
)

// The most that a source's page shows of its margin: characters, and moves.
const (
	maxMargin      = 50_000
	maxMarginMoves = 30
)

type sourcePage struct {
	Frame    frame
	Row      boardRow
	Timeline []entry
	Margin   margin
}

type margin struct {
	Text  string
	Moves []record.Event // the latest of Count, newest first
	Count int
}

// HasText reports whether the source has a text to read.
func (s *shelf) HasText() bool { return len(s.versions) > 0 }

// overview writes the first page of a source.
func (r report) overview(s *shelf) error {
	page := sourcePage{Frame: frame{Title: s.Title(), Root: folderToRoot}, Row: r.boardRow(s), Timeline: timeline(s, r.Links)}
	if blob := s.State.Margin.Text; blob != "" {
		text, err := r.Text(blob)
		if err != nil {
			return err
		}
		page.Margin.Text = words.Clip(text[0].Text, maxMargin)
	}
	for _, e := range slices.Backward(s.Past.Events) {
		if e.Type != record.EventMargin {
			continue
		}
		if page.Margin.Count++; page.Margin.Count <= maxMarginMoves {
			page.Margin.Moves = append(page.Margin.Moves, e)
		}
	}
	return r.page(s.Folder()+FrontPage, "source", page)
}
