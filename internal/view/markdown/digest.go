package markdown

import (
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/escape"
	"fineprint.example/fineprint/internal/view/words"
)

// Digest returns a digest as a comment of at most 60,000 characters, which ends with the ledger's commit.
func Digest(d record.Digest, ledger record.Object, links record.Links) string {
	const lastLine = 300
	f := words.Forge(links)
	doc := &document{room: maxBody}
	doc.paragraph(words.Headline(d.Counts))
	ending := words.Pick(ledger == "", "", "Ledger commit "+name(string(ledger))+"\n")
	board := "the " + link("board", f.OnBranch(record.LedgerBranch, "README.md"))
	if f.Repository == "" {
		board = "`fineprint status`"
	}
	doc.room -= words.Length(ending)
	all := words.Sections(d)
	for i, s := range all {
		var items []string
		for _, e := range s.Shown() {
			items = append(items, markdownEntry(e, f))
		}
		doc.add(doc.part(doc.room/(len(all)-i), func(doc *document) {
			doc.paragraph("**" + s.Heading() + "**")
			doc.room -= lastLine + words.Length(board)
			shown := 0
			for shown < len(items) && doc.add("- "+items[shown]+"\n") {
				shown++
			}
			doc.room += lastLine + words.Length(board)
			if rest := len(s.Entries) - shown; rest > 0 {
				doc.add("- and " + words.Number(rest) + " more; see " + board + "\n")
			}
			if advice := s.Advice(f); advice != "" {
				doc.add("\n" + advice + "\n")
			}
			doc.add("\n")
		}))
	}
	return doc.text.String() + ending
}

func markdownEntry(e words.Entry, f words.Forge) string {
	line := escape.Markdown(e.Text())
	if e.Source != "" {
		line = "<b>" + name(e.Source) + "</b>: " + line
	}
	switch next := e.Next(f); {
	case e.Pull != 0 && f.Repository != "":
		line += " " + pullLink(f, e.Pull)
	case next != "":
		line += " " + escape.Markdown(next)
	}
	return line
}
