package run

import (
	"cmp"
	"context"
	"slices"

	"fineprint.example/fineprint/internal/forge/github"
	"fineprint.example/fineprint/internal/forge/notify"
	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/view/report"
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
			p.ledger.Archive.Outbox = slices.DeleteFunc(p.ledger.Archive.Outbox, func(waiting record.Delivery) bool {
				return waiting.To == d.To && waiting.Digest.ID == d.Digest.ID
			})
		})
	}
}

func (p *publication) writeBoard(ctx context.Context) (record.Issue, error) {
	p.moved = false
	board := github.Board{Title: boardTitle, Body: report.Board(claim.Status(p.ledger.States, p.env.now()), p.Links(), boardLimit)}
	if known := p.ledger.Archive.Issue; known != nil {
		board.Number, board.Generation = known.Number, known.Generation
	}
	board, err := p.forge.Board(ctx, board)
	if err != nil {
		return record.Issue{}, err
	}
	issue := record.Issue{Number: board.Number, Generation: board.Generation}
	p.outcomes = append(p.outcomes, func() { p.ledger.Archive.Issue = &issue })
	return issue, nil
}

func (p *publication) send(ctx context.Context, d record.Delivery, issue int) error {
	tip, links := p.view.Ledger(), p.Links()
	if d.To.Channel == record.ChannelForge {
		return p.forge.CommentOnce(ctx, issue, d.Digest.ID, report.DigestMarkdown(d.Digest, tip, links), d.Digest.At)
	}
	sender := notify.New(p.env.Getenv, notify.Options{RootCAs: p.env.RootCAs, Client: p.env.HTTP})
	message := notify.Message{ID: d.Digest.ID, At: d.Digest.At, Subject: report.DigestSubject(d.Digest), Text: report.DigestText(d.Digest, tip, links)}
	if known := p.ledger.Archive.Issue; known != nil {
		issue = cmp.Or(issue, known.Number)
	}
	message.Link = report.IssueAddress(links, issue)
	if d.To.Channel == record.ChannelEmail {
		return sender.Email(ctx, d.To.Address, message)
	}
	return sender.Webhook(ctx, d.To.Address, message)
}
