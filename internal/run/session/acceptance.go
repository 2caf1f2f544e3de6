package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/archive/snapshot"
	"fineprint.example/fineprint/internal/record"
)

// move is one source's snapshot as a commit of the default branch left it.
type move struct {
	state  *record.State
	files  snapshot.Files
	commit git.Commit
}

// takeInSnapshots records each move of a snapshot since the ledger last looked, in order. So a version that was
// merged and reverted between two runs still has its days in the history.
func (a *Session) takeInSnapshots(ctx context.Context, pulls []record.Pull) error {
	if a.Ledger.Archive.Main == a.View.Main.ID {
		return nil
	}
	moves, err := a.moves(ctx)
	if err != nil {
		return err
	}
	witness := mergeWitness{archive: a, merges: map[record.Object]int{}, reviews: map[int]record.Review{}}
	for _, p := range pulls {
		if p.Merged {
			witness.merges[p.MergeCommit] = p.Number
		}
	}

	var moved []*record.State
	reached := a.View.Main.ID
	for _, m := range moves {
		if m.files == snapshot.Of(m.state.Accepted) {
			continue
		}
		acceptance, err := a.identify(ctx, m)
		if err != nil {
			return err
		}
		if a.ForgeDown = witness.attribute(ctx, m, &acceptance); a.ForgeDown != nil {
			if reached = a.Ledger.Archive.Main; reached != "" && len(m.commit.Parents) > 0 {
				reached = m.commit.Parents[0]
			}
			break
		}
		if m.files.Text == "" {
			a.Tracker.Unaccept(m.state, acceptance.By, acceptance.At)
		} else {
			a.Tracker.Accept(m.state, acceptance)
		}
		moved = append(moved, m.state)
	}
	slices.SortFunc(moved, func(x, y *record.State) int { return strings.Compare(x.ID, y.ID) })
	for _, s := range slices.Compact(moved) {
		a.Tracker.Recut(s, a.Env.Now())
	}
	a.Ledger.Archive.Main = reached
	return nil
}

// moves walks the default branch from where the ledger left it. Where that commit is not on it, as after a forced
// push, only the present snapshots can be told.
func (a *Session) moves(ctx context.Context) ([]move, error) {
	commits := []git.Commit{a.View.Main}
	if last := a.Ledger.Archive.Main; last != "" {
		var err error
		if commits, err = a.Home.Since(ctx, a.View.Main.ID, last); err != nil {
			return nil, err
		}
	}
	if commits[len(commits)-1].ID != a.Ledger.Archive.Main {
		return a.presentMoves(commits)
	}
	var moves []move
	for i := len(commits) - 2; i >= 0; i-- {
		ids, err := snapshot.Moved(a.Home.Store, snapshot.Dir, commits[i+1].Tree, commits[i].Tree)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			if s := a.Ledger.State(id); s != nil {
				files, err := snapshot.Find(a.Home.Store, commits[i].Tree, id)
				if err != nil {
					return nil, err
				}
				moves = append(moves, move{s, files, commits[i]})
			}
		}
	}
	return moves, nil
}

// presentMoves returns the snapshots that differ from the ledger's, each with the oldest of the newest commits
// that hold it.
func (a *Session) presentMoves(commits []git.Commit) ([]move, error) {
	var moves []move
	for _, s := range a.Ledger.States {
		m := move{state: s}
		for i, commit := range commits {
			files, err := snapshot.Find(a.Home.Store, commit.Tree, s.ID)
			if err != nil {
				return nil, err
			}
			if i == 0 && files == snapshot.Of(s.Accepted) || i > 0 && files != m.files {
				break
			}
			m.files, m.commit = files, commit
		}
		if m.commit.ID != "" {
			moves = append(moves, m)
		}
	}
	return moves, nil
}

// identify finds the candidate that a snapshot is. One that is none, to the letter, was edited by hand.
func (a *Session) identify(ctx context.Context, m move) (record.Acceptance, error) {
	acceptance := record.Acceptance{Commit: m.commit.ID, Provenance: m.files.Provenance}
	if m.files.Text == "" {
		return acceptance, nil
	}
	provenance, err := snapshot.ReadProvenance(a.Home.Store, m.files)
	if err != nil {
		return acceptance, err
	}
	seen, err := a.candidate(ctx, m.state, provenance.Candidate)
	if err != nil {
		return acceptance, err
	}
	if seen != nil && seen.Text == m.files.Text && provenance.Describes(provenance.Candidate, seen) {
		acceptance.Sighting, acceptance.N = *seen, provenance.Candidate
		return acceptance, nil
	}
	text, err := a.Text(ctx, m.files.Text)
	acceptance.Sighting = record.Sighting{Version: text.Version(), Text: m.files.Text, URL: provenance.URL}
	acceptance.Edited = true
	return acceptance, err
}

type CandidateID struct {
	Source string
	N      int
}

// candidate returns what a source's n-th candidate was, or nil. An old one takes the ledger's whole history.
func (a *Session) candidate(ctx context.Context, s *record.State, n int) (*record.Sighting, error) {
	if s.Pending != nil && s.Pending.N == n {
		return &s.Pending.Sighting, nil
	}
	if n < 1 || n > s.Candidates {
		return nil, nil
	}
	if a.proposed == nil {
		events, err := a.Events(ctx, "")
		if err != nil {
			return nil, err
		}
		a.proposed = ProposedIn(events)
	}
	return a.proposed[CandidateID{s.ID, n}], nil
}

func ProposedIn(events []record.Event) map[CandidateID]*record.Sighting {
	proposed := map[CandidateID]*record.Sighting{}
	for _, e := range events {
		if e.Type == record.EventProposed {
			proposed[CandidateID{e.Source, e.N}] = e.Sighting
		}
	}
	return proposed
}

// mergeWitness tells who moved a snapshot. After a squash Git does not say, so the forge's word comes first.
type mergeWitness struct {
	archive *Session
	merges  map[record.Object]int // pull requests, by the commit that their merge made
	reviews map[int]record.Review
}

func (w mergeWitness) attribute(ctx context.Context, m move, acceptance *record.Acceptance) error {
	now := w.archive.Env.Now()
	acceptance.By, acceptance.At = committer(m.commit, now)
	verdict, asker := snapshot.ReadMessage(m.commit.Message)

	number := w.merges[m.commit.ID]
	if c := m.state.Pending; number == 0 && c != nil && c.N == acceptance.N {
		number = c.Pull
	}
	if number != 0 && w.archive.Forge != nil {
		review, asked := w.reviews[number]
		if !asked {
			var err error
			if review, err = w.archive.Forge.Review(ctx, number); err != nil {
				return err
			}
			w.reviews[number] = review
		}
		if review.Merged {
			acceptance.Pull, acceptance.At, acceptance.Approvers = number, review.ClosedAt.UTC(), review.Approvers
			if review.By != "" {
				acceptance.By = review.By
			}
			if slices.ContainsFunc(review.Labels, func(l string) bool { return strings.EqualFold(l, string(record.Cosmetic)) }) {
				verdict = record.Cosmetic
			}
		}
	}

	if acceptance.Verdict = verdict; asker != "" && asker != acceptance.By {
		acceptance.By = fmt.Sprintf("%s (through %s)", asker, acceptance.By)
	}
	// Whatever another clock says, a version is accepted after it was seen and before we learn of it.
	if acceptance.At.Before(acceptance.Seen) {
		acceptance.At = acceptance.Seen
	}
	if acceptance.At.After(now) {
		acceptance.At = now
	}
	return nil
}

// committer returns who put a commit on the branch, and when. A fast-forward to a candidate leaves no trace of either.
func committer(c git.Commit, now time.Time) (string, time.Time) {
	switch {
	case !snapshot.IsMachine(c.Author):
		return c.Author.Name, c.Committer.When.UTC()
	case !snapshot.IsMachine(c.Committer):
		return c.Committer.Name, c.Committer.When.UTC()
	}
	return "unknown (a fast-forward)", now
}
