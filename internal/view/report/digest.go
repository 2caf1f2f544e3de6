package report

import (
	"cmp"
	"fmt"
	"strings"

	"fineprint.example/fineprint/internal/record"
)

// Headline returns the line that opens every digest. Its words never vary with the numbers, so that it can be
// searched for.
func Headline(c record.Counts) string {
	line := fmt.Sprintf("%d checked: %d unchanged, %d changed, %d unreadable, %d errors",
		c.Checked(), c.Unchanged, c.Changed, c.Unreadable, c.Errors)
	if c.Deferred > 0 {
		line += fmt.Sprintf(", %d deferred", c.Deferred)
	}
	if c.NotDue > 0 {
		line += fmt.Sprintf(", %d not due", c.NotDue)
	}
	return line
}

// DigestSubject returns the subject of a digest's e-mail. It holds no outside text.
func DigestSubject(d record.Digest) string {
	return "Fineprint, " + d.At.UTC().Format("2 Jan 2006") + ": " + Headline(d.Counts)
}

// DigestMarkdown returns a digest as a comment of at most 60,000 characters, which ends with the ledger's commit.
func DigestMarkdown(d record.Digest, ledger record.Object, links record.Links) string {
	const lastLine = 300
	f := forge(links)
	doc := &document{room: maxBody}
	doc.paragraph(Headline(d.Counts))
	ending := pick(ledger == "", "", "Ledger commit "+name(string(ledger))+"\n")
	board := "the " + link("board", f.onBranch(record.LedgerBranch, "README.md"))
	if f.Repository == "" {
		board = "`fineprint status`"
	}
	doc.room -= length(ending)
	all := sections(d)
	for i, s := range all {
		var items []string
		for _, e := range s.shown() {
			items = append(items, markdownEntry(e, f))
		}
		doc.add(doc.part(doc.room/(len(all)-i), func(doc *document) {
			doc.paragraph("**" + s.heading() + "**")
			doc.room -= lastLine + length(board)
			shown := 0
			for shown < len(items) && doc.add("- "+items[shown]+"\n") {
				shown++
			}
			doc.room += lastLine + length(board)
			if rest := len(s.entries) - shown; rest > 0 {
				doc.add("- and " + number(rest) + " more; see " + board + "\n")
			}
			if advice := s.advice(f); advice != "" {
				doc.add("\n" + advice + "\n")
			}
			doc.add("\n")
		}))
	}
	return doc.text.String() + ending
}

func markdownEntry(e entry, f forge) string {
	line := escape(e.text())
	if e.Source != "" {
		line = "<b>" + name(e.Source) + "</b>: " + line
	}
	switch next := e.next(f); {
	case e.Pull != 0 && f.Repository != "":
		line += " " + f.pullLink(e.Pull)
	case next != "":
		line += " " + escape(next)
	}
	return line
}

// DigestText returns a digest for a terminal, an e-mail or a webhook. The ledger's commit may be empty.
func DigestText(d record.Digest, ledger record.Object, links record.Links) string {
	f := forge(links)
	var out strings.Builder
	out.WriteString(Headline(d.Counts) + "\n")
	for _, s := range sections(d) {
		out.WriteString("\n" + s.heading() + "\n")
		shown := s.shown()
		for _, e := range shown {
			out.WriteString("- " + oneLine(pick(e.Source == "", "", short(e.Source)+": ")+e.text()) + "\n")
			if next := e.next(f); next != "" {
				out.WriteString("  " + oneLine(next) + "\n")
			}
		}
		if rest := len(s.entries) - len(shown); rest > 0 {
			out.WriteString("- and " + number(rest) + " more; see " + cmp.Or(f.onBranch(record.LedgerBranch, "README.md"), "fineprint status") + "\n")
		}
		if advice := s.advice(f); advice != "" {
			out.WriteString("  " + advice + "\n")
		}
	}
	if ledger != "" {
		out.WriteString("\nLedger commit " + oneLine(string(ledger)) + "\n")
	}
	return Plain(out.String())
}
