package track

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/record"
)

// Commit is what Git says of a move of the default branch.
type Commit struct {
	// Author and Committer are empty where they are a run.
	Author, Committer string
	At                time.Time
	// What the trailers of its message say. Asker is the person for whom a bot merged.
	Verdict     record.Verdict
	Asker, Note string
}

// Attribute says who accepted a version, when, and with what verdict. After a squash Git does not know, so the forge's
// word comes first: review is that of the pull request which may have brought the version, or zero.
func Attribute(a *record.Acceptance, commit Commit, review record.Review, now time.Time) {
	a.By, a.At, a.Verdict, a.Note = cmp.Or(commit.Author, commit.Committer), commit.At.UTC(), commit.Verdict, commit.Note
	if a.By == "" {
		a.By, a.At = "unknown (a fast-forward)", now
	}
	if review.Merged {
		a.By, a.At, a.Pull, a.Approvers = cmp.Or(review.By, a.By), review.ClosedAt.UTC(), review.Number, review.Approvers
		if slices.ContainsFunc(review.Labels, func(label string) bool { return strings.EqualFold(label, string(record.Cosmetic)) }) {
			a.Verdict = record.Cosmetic
		}
	}
	if commit.Asker != "" && commit.Asker != a.By {
		a.By = fmt.Sprintf("%s (through %s)", commit.Asker, a.By)
	}
	// Whatever another clock says, a version is accepted after it was seen and before we learn of it.
	a.At = earlier(later(a.At, a.Seen), now)
}

// Rejects reports whether the pull request of candidate n turns it down: a person closed it while it was the open one.
// A merge counts only when the default branch shows it.
func Rejects(s *record.State, n int, p record.Pull) bool {
	return closesOpenCandidate(s, n, p) && !p.ClosedByRun
}

func closesOpenCandidate(s *record.State, n int, p record.Pull) bool {
	c := s.Candidate
	return c != nil && c.N == n && cmp.Or(c.Pull, p.Number) == p.Number && !p.Open && !p.Merged
}

// TakeInPull applies what the forge says of the pull request of candidate n. Its By is needed where it Rejects.
func (t *Tracker) TakeInPull(s *record.State, n int, p record.Review, now time.Time) {
	if i := slices.IndexFunc(s.Rejected, func(c record.Candidate) bool { return c.N == n }); i >= 0 && p.Open {
		s.Rejected[i].Pull = p.Number
		t.Reopen(s, n, "", earlier(p.UpdatedAt, now))
		return
	}
	if c := s.Candidate; c != nil && c.N == n && c.Pull == 0 { // a run opened it, and was killed
		t.PullOpened(s, p.Number, earlier(p.CreatedAt, now))
	}
	switch {
	case Rejects(s, n, p.Pull):
		t.Reject(s, p.By, earlier(p.ClosedAt, now))
	case closesOpenCandidate(s, n, p.Pull): // by a run whose ledger entry is lost
		t.Recut(s, now)
	}
}

// TakeInClosing keeps the pull request of an ended candidate to be closed while it is open, and not by a person's
// reopening. One that a person closed waits to be reworded, closed as it is.
func TakeInClosing(s *record.State, n int, p record.Pull) {
	for i := range s.Closing {
		switch c := &s.Closing[i]; {
		case c.N != n:
		case p.Open && c.Why == record.EventRejected: // reopened too late
			c.Pull, c.Why = p.Number, record.EventSuperseded
		case p.Open && !p.ClosedByRun:
			c.Pull = p.Number
		case c.Pull == p.Number && c.Why != record.EventRejected && (p.ClosedByRun || p.Merged):
			c.Pull = 0
		}
	}
}

// Numbers returns those of the source's candidates whose pull request may still matter.
func Numbers(s *record.State) []int {
	var numbers []int
	if s.Candidate != nil {
		numbers = append(numbers, s.Candidate.N)
	}
	for _, c := range s.Rejected {
		numbers = append(numbers, c.N)
	}
	for _, c := range s.Closing {
		numbers = append(numbers, c.N)
	}
	return numbers
}

// Orphan is a candidate that only its refs remember, after a loss of the ledger. Either ref may be missing.
type Orphan struct {
	N                int
	Evidence, Branch record.Object
}

// Adopt gives a state its orphans, so that their numbers are not used again, their evidence is kept for its time, and
// their branches and pull requests are closed.
func Adopt(s *record.State, orphans []Orphan, now time.Time) {
	recorded := s.Candidates
	for _, o := range orphans {
		if o.N <= recorded {
			continue
		}
		if o.Evidence != "" {
			s.Evidence = append(s.Evidence, record.Evidence{N: o.N, Commit: o.Evidence, At: now})
		}
		if o.Branch != "" {
			s.Closing = append(s.Closing, record.Closing{N: o.N, Why: record.EventSuperseded, Commit: o.Branch})
		}
		s.Candidates = max(s.Candidates, o.N)
	}
}

// Problem records one that belongs to no source. Detail says what it is, and what to do.
func (t *Tracker) Problem(detail, by string, at time.Time) {
	t.Events = append(t.Events, record.Event{At: at, Type: record.EventProblem, By: by, Detail: detail})
}
