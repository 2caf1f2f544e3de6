// Package plan derives from the ledger what remains to be done: which branches to cut and delete, which pull requests
// to open, close and answer, which evidence to let go, who may read and publish, and when a digest is cut and what it
// says. It does none of it, so a run that is killed anywhere finds the same work waiting.
package plan

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

// Action is a kind of work on the forge.
type Action int

// The actions, each with the fields of Task that it sets.
const (
	Close      Action = iota // an ended candidate's pull request: Source, N, Pull, Note
	Answer                   // a rejection: Source, N, Pull
	Offer                    // open a candidate's pull request, or bring it in line with the source: Source, N, Branch
	OfferBatch               // likewise for a batch: Branch
	EndBatch                 // close its pull request, or answer its closing: Branch, Pull, Note.Next
	NoteLeft                 // tell a batch's pull request who was taken out: Branch, Pull, N (how many)
	NoteClosed               // change the note of a closed pull request: Source, Pull, Note
)

// Task is one piece of work on the forge.
type Task struct {
	Do     Action
	Source string
	N      int
	Pull   int
	Branch string
	Note   record.PullNote
}

// ComesBeforeDigest reports whether the digest has to wait for the task, to tell what came of it. The others only
// reword what it does not name.
func (t Task) ComesBeforeDigest() bool { return t.Do <= OfferBatch }

// Progress is what a run has done on the forge so far.
type Progress struct {
	Tried           map[Task]bool // nothing is tried twice in one run
	Opened, Updated int           // pull requests; max_pulls bounds each
}

// Tasks returns a run's next work on the forge, in order. An old version stops being acceptable before a newer one is
// offered, and changes come before batches and baselines, the oldest first.
func Tasks(a *record.Archive, states []*record.State, config *source.Config, done Progress, now time.Time) []Task {
	var tasks []Task
	add := func(t Task) bool {
		if !done.Tried[t] {
			tasks = append(tasks, t)
		}
		return !done.Tried[t]
	}
	offer := func(t Task, exists bool) bool {
		count := &done.Opened
		if exists {
			count = &done.Updated
		}
		if *count >= config.Settings.MaxPulls || !add(t) {
			return false
		}
		*count++
		return true
	}

	var changes, baselines []*record.State
	for _, s := range states {
		for _, c := range s.Closing {
			if c.Pull != 0 {
				add(Task{Do: Close, Source: s.ID, N: c.N, Pull: c.Pull, Note: noteFor(s, record.ClosedPull{N: c.N, Why: c.Why}, now)})
			}
		}
		for _, c := range s.Rejected {
			if c.Pull != 0 && !c.Answered {
				add(Task{Do: Answer, Source: s.ID, N: c.N, Pull: c.Pull})
			}
		}
		switch {
		case !wantsPull(s, config.Source(s.ID), now):
		case s.Candidate.Kind == record.KindChange:
			changes = append(changes, s)
		default:
			baselines = append(baselines, s)
		}
	}
	batched := batchedCandidates(a)
	offerEach := func(states []*record.State) {
		slices.SortStableFunc(states, func(x, y *record.State) int {
			return cmp.Or(urgency[x.Candidate.Kind]-urgency[y.Candidate.Kind], x.Candidate.Since.Compare(y.Candidate.Since))
		})
		for _, s := range states {
			if batched[s.ID] == nil {
				offer(Task{Do: Offer, Source: s.ID, N: s.Candidate.N, Branch: s.Branch(s.Candidate.N)}, s.Candidate.Pull != 0)
			}
		}
	}

	offerEach(changes)
	opening := map[record.BatchKind]bool{}
	for _, b := range a.Batches {
		if b.End == "" && (!b.Listed || !b.Routed) {
			opening[b.Kind] = offer(Task{Do: OfferBatch, Branch: b.Branch}, b.Pull != 0) && b.Pull == 0
		}
	}
	offerEach(baselines)

	for _, b := range a.Batches {
		switch {
		case b.Pull == 0 || b.End == record.BatchMerged:
		case b.End == "" && b.Pushed && b.LeftSaid < len(b.Left):
			add(Task{Do: NoteLeft, Branch: b.Branch, Pull: b.Pull, N: len(b.Left)})
		case b.End != "" && !opening[b.Kind]: // else it waits a step for its successor's number
			task := Task{Do: EndBatch, Branch: b.Branch, Pull: b.Pull}
			if next := openBatch(a, b.Kind); next != nil {
				task.Note.Next = next.Pull
			}
			add(task)
		}
	}
	for _, closed := range a.Closed {
		s := find(states, closed.Source)
		if s == nil || slices.ContainsFunc(s.Closing, func(c record.Closing) bool { return c.Pull == closed.Pull }) {
			continue
		}
		// A note that has only a promise to make waits for the step that may keep it.
		note := noteFor(s, closed, now)
		offered := slices.ContainsFunc(tasks, func(t Task) bool { return t.Do == Offer && t.Source == s.ID })
		if note != closed.Said && (!offered || note.Next != 0) {
			add(Task{Do: NoteClosed, Source: s.ID, Pull: closed.Pull, Note: note})
		}
	}
	return tasks
}

var urgency = map[record.Kind]int{record.KindChange: 0, record.KindRebaseline: 1, record.KindBaseline: 2}

// wantsPull reports whether the open candidate's pull request is due, or out of date. Src is nil for an invalid file.
func wantsPull(s *record.State, src *source.Source, now time.Time) bool {
	switch c := s.Candidate; {
	case c == nil || s.WaitsFor != "":
		return false
	case c.Pull != 0:
		return src != nil && c.Written != PullKey(s, src)
	default:
		return !c.Edited && s.HeldUntil(now).IsZero()
	}
}

// Labels returns those of the open candidate's pull request.
func Labels(s *record.State, src *source.Source) []string {
	if c := s.Candidate; c.Kind == record.KindChange && len(c.Summary.Alerts) > 0 {
		return slices.Concat(src.Labels, []string{record.AlertLabel})
	}
	return src.Labels
}

// PullKey stands for all that can move under the open candidate's pull request.
func PullKey(s *record.State, src *source.Source) string {
	data, _ := json.Marshal(struct { // plain data always encodes
		Claims                   []record.Claim
		ReviewWithin             record.Seconds
		Labels, Reviewers, Alert []string
	}{src.Claims, src.Policy.ReviewWithin, Labels(s, src), src.Reviewers, src.Alert})
	return record.Sum(data)[:12]
}

// find returns a source's state among those of a ledger, which are sorted, or nil.
func find(states []*record.State, id string) *record.State {
	if i, found := slices.BinarySearchFunc(states, id, func(s *record.State, id string) int { return cmp.Compare(s.ID, id) }); found {
		return states[i]
	}
	return nil
}
