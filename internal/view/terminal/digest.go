package terminal

import (
	"cmp"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/escape"
	"fineprint.example/fineprint/internal/view/words"
)

// Digest returns a digest for a terminal, an e-mail or a webhook. The ledger's commit may be empty.
func Digest(d record.Digest, ledger record.Object, links record.Links) string {
	f := words.Forge(links)
	var out strings.Builder
	out.WriteString(words.Headline(d.Counts) + "\n")
	for _, s := range words.Sections(d) {
		out.WriteString("\n" + s.Heading() + "\n")
		shown := s.Shown()
		for _, e := range shown {
			out.WriteString("- " + escape.OneLine(words.Pick(e.Source == "", "", words.Short(e.Source)+": ")+e.Text()) + "\n")
			if next := e.Next(f); next != "" {
				out.WriteString("  " + escape.OneLine(next) + "\n")
			}
		}
		if rest := len(s.Entries) - len(shown); rest > 0 {
			out.WriteString("- and " + words.Number(rest) + " more; see " + cmp.Or(f.OnBranch(record.LedgerBranch, "README.md"), "fineprint status") + "\n")
		}
		if advice := s.Advice(f); advice != "" {
			out.WriteString("  " + advice + "\n")
		}
	}
	if ledger != "" {
		out.WriteString("\nLedger commit " + escape.OneLine(string(ledger)) + "\n")
	}
	return escape.Plain(out.String())
}
