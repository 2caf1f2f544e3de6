package github_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/forge/github"
	"fineprint.example/fineprint/internal/rig/fakehub"
	"fineprint.example/fineprint/internal/rig/forge"
)

func TestThereIsAlwaysOneBoard(t *testing.T) {
	onBoth(t, func(t *testing.T, a *archive) {
		b := a.board(newBoard)
		first := a.editor.Issues()[0]
		says(t, first.Body, newBoard.Body)
		imitation := a.editor.ReaderOpensIssue(first.Title, first.Body)
		a.nextRun()
		equal(t, "after a run that could not save the number", a.board(newBoard), b)

		a.editor.Close(b.Number)
		b.Body = "One change waits."
		a.nextRun()
		equal(t, "after closing", a.board(b), b)
		equal(t, "calls", a.calls, 2)
		equal(t, "state", a.editor.Issues()[0].State, forge.Open)
		says(t, a.editor.Issues()[0].Body, b.Body)

		for _, lose := range []func(int){a.editor.DeleteIssue, a.editor.Lock} {
			lose(b.Number)
			next := a.board(b)
			if next.Number <= max(b.Number, imitation) || next.Generation != b.Generation+1 {
				t.Errorf("%+v follows %+v", next, b)
			}
			a.nextRun()
			equal(t, "after a run that could not save the successor", a.board(b), next)
			b = next
		}
		var open []int
		for _, issue := range a.editor.Issues() {
			if issue.State == forge.Open {
				open = append(open, issue.Number)
			}
		}
		equal(t, "open issues", open, []int{imitation, b.Number})
	})
}

func TestTheBoardNeverOverwritesSomethingElse(t *testing.T) {
	onBoth(t, func(t *testing.T, a *archive) {
		b := newBoard
		b.Number = a.editor.ReaderOpensIssue("A question", "Why?")
		a.board(b)
		equal(t, "issue", a.editor.Issues()[0], forge.Issue{Number: b.Number, Title: "A question", Body: "Why?", State: forge.Open})
		equal(t, "issues", len(a.editor.Issues()), 2)
	})
}

func TestIssuesSwitchedOff(t *testing.T) {
	onBoth(t, func(t *testing.T, a *archive) {
		number, _ := a.propose("shop")
		b := a.board(newBoard)
		a.editor.DisableIssues(true)
		for _, known := range []github.Board{newBoard, b} {
			_, err := a.Board(t.Context(), known)
			wantError(t, err, github.ErrIssuesDisabled)
		}

		check(t, a.Label(t.Context(), number, []string{"cosmetic"}))
		a.editor.Close(number)
		check(t, a.CommentOnce(t.Context(), number, "rejected", "Noted.", ever))
		equal(t, "closed by", a.review(number).By, forge.Editor)
		a.editor.DisableIssues(false)
		equal(t, "board", a.board(b), b)
	})
}

func TestATransferredBoardIsLeftWhereItWent(t *testing.T) {
	a, hub, _ := onFake(t)
	b := a.board(newBoard)
	hub.TransferIssue(b.Number)
	equal(t, "number", a.board(b).Number, b.Number+1)
}

func TestTheBoardRollsOverOnceWhereverARunDies(t *testing.T) {
	for survived, done := 0, false; !done; survived++ {
		a, hub, _ := onFake(t)
		b := a.board(newBoard)
		hub.SetCommentCount(b.Number, 2399)
		equal(t, "below the limit", a.board(b), b)
		hub.SetCommentCount(b.Number, 2400)
		calls := 0
		hub.Intercept(func(fakehub.Call, func()) *fakehub.Fault {
			if calls++; calls > survived {
				return &fakehub.Fault{Status: http.StatusUnauthorized}
			}
			return nil
		})
		_, err := a.Board(t.Context(), b)
		done = err == nil
		hub.Intercept(nil)
		a.nextRun()

		next := a.board(b)
		next.Body = "News."
		equal(t, "later", a.board(next), github.Board{Title: b.Title, Body: "News.", Number: 2, Generation: 1})
		issues := hub.Issues()
		if len(issues) != 2 || issues[0].State != fakehub.Closed || issues[1].State != fakehub.Open {
			t.Fatalf("after %d calls: %+v", survived, issues)
		}
		says(t, issues[0].Body, "#2")
		says(t, issues[1].Body, "#1")
	}
}

func TestADigestOnTheEarlierBoardIsNotPostedAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, a *archive) {
		ctx, cut := t.Context(), time.Now()
		first := a.board(newBoard)
		check(t, a.CommentOnce(ctx, first.Number, "monday", "Monday's digest.", cut))
		a.editor.Lock(first.Number)

		b := first
		for range 2 { // neither run gets to record that the digest went out
			a.nextRun()
			b = a.board(b)
			check(t, a.CommentOnce(ctx, b.Number, "monday", "Monday's digest.", cut))
			equal(t, "digests on the new board", len(a.editor.Comments(b.Number)), 0)
		}

		a.editor.DeleteIssue(first.Number)
		check(t, a.CommentOnce(ctx, b.Number, "tuesday", "Tuesday's digest.", cut))
		equal(t, "digests on the new board", len(a.editor.Comments(b.Number)), 1)
	})
}

func TestAnOldBoardsPredecessorCostsNoCall(t *testing.T) {
	a, _, c := onFake(t)
	b := a.board(newBoard)
	a.editor.Lock(b.Number)
	b = a.board(b)
	a.calls = 0
	c.advance(24 * time.Hour)
	check(t, a.CommentOnce(t.Context(), b.Number, "later", "Digest.", c.Now()))
	equal(t, "calls", a.calls, 2)
}

func TestTheBoardIsFoundAmongThousandsOfPullRequests(t *testing.T) {
	a, hub, _ := onFake(t)
	b := a.board(newBoard)
	for range 1000 {
		hub.OpenFromFork("patch", "Typo", "")
	}
	a.nextRun()
	equal(t, "board", a.board(newBoard), b)
	equal(t, "calls", a.calls, 1)
}

func TestACommentIsPostedOnce(t *testing.T) {
	test := func(t *testing.T, a *archive) {
		ctx, began := t.Context(), time.Now()
		other := a.editor.ReaderOpensIssue("Elsewhere", "")
		check(t, a.CommentOnce(ctx, other, "monday -->", "Digest.", ever))
		marked := a.editor.Comments(other)[0].Body
		says(t, marked, "Digest.\n")

		number := a.board(newBoard).Number
		for range 101 {
			a.editor.ReaderComments(number, marked)
		}
		check(t, a.CommentOnce(ctx, number, "sunday", "A page says:\n"+marked, began))
		for _, since := range []time.Time{began, began, ever, began.Add(time.Minute)} {
			a.nextRun()
			check(t, a.CommentOnce(ctx, number, "monday -->", "Digest.", since))
		}
		comments := a.editor.Comments(number)
		equal(t, "comments", len(comments), 103)
		equal(t, "the last", comments[len(comments)-1].Body, marked)
	}
	onBoth(t, test)
	t.Run("personal token", func(t *testing.T) {
		hub := fakehub.New(t, nil)
		hub.UsePersonalToken()
		test(t, newArchive(t, forge.Fake{Hub: hub}))
	})
}

func TestAWrongClockRepeatsNoComment(t *testing.T) {
	for _, skew := range []time.Duration{-72 * time.Hour, 72 * time.Hour} {
		a, hub, clock := onFake(t)
		a.options.Now = func() time.Time { return clock.Now().Add(skew) }
		number, since := a.board(newBoard).Number, a.options.Now()
		for range 2 {
			a.nextRun()
			check(t, a.CommentOnce(t.Context(), number, "monday", "Digest.", since))
		}
		equal(t, fmt.Sprint("comments at a skew of ", skew), len(hub.Comments(number)), 1)
	}
}

func TestAQuietRunIsCheap(t *testing.T) {
	a, hub, clock := onFake(t)
	b := a.board(newBoard)
	for range 500 {
		hub.OpenFromFork("patch", "Typo", "")
		hub.ReaderComments(b.Number, "Noted.")
	}
	clock.advance(24 * time.Hour)
	a.nextRun()
	for range 3 {
		a.changed(clock.Now().Add(-time.Hour))
	}
	b.Body = strings.Repeat("€", 60000)
	a.board(b)
	check(t, a.CommentOnce(t.Context(), b.Number, "tuesday", b.Body, clock.Now().Add(-time.Hour)))
	equal(t, "calls", a.calls, 7)
}
