package publish

import (
	"cmp"
	"context"
	"slices"

	"fineprint.example/fineprint/internal/forge/github"
	"fineprint.example/fineprint/internal/forge/notify"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/view/markdown"
	"fineprint.example/fineprint/internal/view/terminal"
	"fineprint.example/fineprint/internal/view/words"
)

const (
	boardTitle = "Fineprint: board and daily digest"
	boardLimit = 60_000
)

func recipientKey(to record.Recipient) string { return string(to.Channel) + " " + to.Address }

// deliver updates the board and sends the digests, oldest first. After a failure a recipient gets no newer one in
// this run, so that they arrive in order.
func (p *publication) deliver(ctx context.Context) {
	forge := recipientKey(record.Recipient{Channel: record.ChannelForge})
	var issue record.Issue
	if p.next.board {
		var err error
		if issue, err = p.writeBoard(ctx); err != nil {
			p.tried[boardFailed], p.tried[forge] = true, true
			p.trouble("", "The board and the digest could not be posted", err)
		}
	}
	for _, d := range p.next.deliveries {
		if p.tried[recipientKey(d.To)] {
			continue
		}
		if err := p.send(ctx, d, issue.Number); err != nil {
			p.tried[recipientKey(d.To)] = true
			p.trouble("", "The digest waits for the next run, since it did not reach "+recipientKey(d.To), err)
			continue
		}
		p.outcomes = append(p.outcomes, func() {
			p.Ledger.Archive.Outbox = slices.DeleteFunc(p.Ledger.Archive.Outbox, func(waiting record.Delivery) bool {
				return waiting.To == d.To && waiting.Digest.ID == d.Digest.ID
			})
		})
	}
}

func (p *publication) writeBoard(ctx context.Context) (record.Issue, error) {
	p.Moved = false
	board := github.Board{Title: boardTitle, Body: markdown.Board(claim.Status(p.Ledger.States, p.Env.Now()), p.Links(), boardLimit)}
	if known := p.Ledger.Archive.Issue; known != nil {
		board.Number, board.Generation = known.Number, known.Generation
	}
	board, err := p.Forge.Board(ctx, board)
	if err != nil {
		return record.Issue{}, err
	}
	issue := record.Issue{Number: board.Number, Generation: board.Generation}
	p.outcomes = append(p.outcomes, func() { p.Ledger.Archive.Issue = &issue })
	return issue, nil
}

func (p *publication) send(ctx context.Context, d record.Delivery, issue int) error {
	tip, links := p.View.Ledger(), p.Links()
	if d.To.Channel == record.ChannelForge {
		return p.Forge.CommentOnce(ctx, issue, d.Digest.ID, markdown.Digest(d.Digest, tip, links), d.Digest.At)
	}
	sender := notify.New(p.Env.Getenv, notify.Options{RootCAs: p.Env.RootCAs, Client: p.Env.HTTP})
	message := notify.Message{ID: d.Digest.ID, At: d.Digest.At, Subject: words.DigestSubject(d.Digest), Text: terminal.Digest(d.Digest, tip, links)}
	if known := p.Ledger.Archive.Issue; known != nil {
		issue = cmp.Or(issue, known.Number)
	}
	message.Link = words.IssueAddress(links, issue)
	if d.To.Channel == record.ChannelEmail {
		return sender.Email(ctx, d.To.Address, message)
	}
	return sender.Webhook(ctx, d.To.Address, message)
}
