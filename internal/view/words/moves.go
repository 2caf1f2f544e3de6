package words

import (
	"strings"
	"unicode"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/diff"
)

// Movement returns "9,90 € → 12,90 €". It reads from old to new in any script, if it opens its line.
func Movement(m record.Move) string {
	switch {
	case m.Old == "":
		return "new: " + leftToRight(Short(m.New))
	case m.New == "":
		return "gone: " + leftToRight(Short(m.Old))
	}
	return arrow(Short(m.Old), Short(m.New))
}

func arrow(old, now string) string { return leftToRight(old) + " → " + leftToRight(now) }

// leftToRight keeps right-to-left words from taking what stands beside them along, which would turn an arrow around.
func leftToRight(s string) string { return DirectionMark(s) + s + DirectionMark(s) }

// DirectionMark returns the invisible left-to-right mark if s has letters that are written from the right.
func DirectionMark(s string) string {
	rightToLeft := func(r rune) bool {
		return r >= 0x590 && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko)
	}
	return Pick(strings.ContainsFunc(s, rightToLeft), "\u200e", "")
}

// MoveLine returns "$15 → $19 · Pro · Yearly".
func MoveLine(m record.Move) string {
	mark := DirectionMark(m.Label)
	return mark + Movement(m) + Pick(m.Label == "", "", mark+" · "+Clip(m.Label, 2*MaxName))
}

// SummaryLines returns what a summary knows of a change, one line for each move and edit.
func SummaryLines(s record.Summary) []string {
	var lines []string
	for _, m := range s.Moves {
		lines = append(lines, MoveLine(m))
	}
	if more := s.MoveCount - len(s.Moves); more > 0 {
		lines = append(lines, "and "+Count(more, "more value"))
	}
	for _, e := range s.Edits {
		lines = append(lines, WithBreaks(editLine(e)))
	}
	if more := s.EditCount - len(s.Edits); more > 0 {
		lines = append(lines, "and "+Count(more, "more line"))
	}
	return lines
}

func editLine(e record.Edit) string {
	var edit string
	switch whole := e.Before+e.After == ""; {
	case e.Old == "" && whole:
		return "Added: " + e.New
	case e.New == "" && whole:
		return "Removed: " + e.Old
	case e.Old == "":
		edit = "added: " + strings.TrimSpace(e.New)
	case e.New == "":
		edit = "removed: " + strings.TrimSpace(e.Old)
	default:
		edit = arrow(e.Old, e.New)
	}
	return leftToRight(e.Before) + "[" + edit + "]" + e.After
}

// SwapLine returns "“Acme” → “Zenith” in 40 lines".
func SwapLine(s diff.Swap) string {
	edit := arrow(quoted(s.Old), quoted(s.New))
	if s.Old == "" || s.New == "" {
		edit = leftToRight(quoted(s.Old+s.New)) + Pick(s.Old == "", " added", " removed")
	}
	return WithBreaks(edit) + " in " + Count(s.Count, "line")
}

// WeightTitle names the passages of one weight.
func WeightTitle(w diff.Weight) string {
	switch w {
	case diff.Alerted:
		return "Lines with your alert words"
	case diff.Obligation:
		return "Obligations and permissions that changed"
	case diff.Clause:
		return "Added and removed"
	case diff.Reworded:
		return "Other edits"
	case diff.Repeated:
		return "Swapped in several lines"
	case diff.Minor:
	}
	return "The same words: moved, renumbered, or with other capitals, quotes or spacing"
}
