// Package plan derives from the ledger what remains to be done: which pull requests to open, close and answer,
// which evidence to let go, who may read and publish, and what the next digest says. It does none of it, so a run
// that is killed anywhere finds the same work waiting.
package plan

import (
	"cmp"
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/track"
)

// Close is a pull request of ours to close.
type Close struct {
	State   *record.State
	Closing record.Closing
}

// Reply is a rejected candidate whose pull request gets an answer.
type Reply struct {
	State     *record.State
	Candidate record.Candidate
}

// Pulls is a run's work on the forge, in the order to do it: an old version stops being acceptable before a newer
// one is offered.
type Pulls struct {
	Close []Close
	Reply []Reply
	Open  []*record.State
}

// Empty reports whether there is nothing to do.
func (p Pulls) Empty() bool { return len(p.Close)+len(p.Reply)+len(p.Open) == 0 }

var urgency = map[record.Kind]int{record.KindChange: 0, record.KindRebaseline: 1, record.KindBaseline: 2}

// PullWork orders the new pull requests: changes before baselines, and the oldest first.
func PullWork(states []*record.State, now time.Time) Pulls {
	var work Pulls
	for _, s := range states {
		for _, closing := range s.Closing {
			if closing.Pull != 0 {
				work.Close = append(work.Close, Close{s, closing})
			}
		}
		for _, rejected := range s.Rejected {
			if rejected.Pull != 0 && !rejected.Answered {
				work.Reply = append(work.Reply, Reply{s, rejected})
			}
		}
		if c := s.Pending; c != nil && !c.Routed && (c.Pull != 0 || !c.Edited && mayOpen(s, now)) {
			work.Open = append(work.Open, s)
		}
	}
	slices.SortStableFunc(work.Open, func(a, b *record.State) int {
		return cmp.Or(urgency[a.Pending.Kind]-urgency[b.Pending.Kind], a.Pending.Since.Compare(b.Pending.Since))
	})
	return work
}

func mayOpen(s *record.State, now time.Time) bool {
	return len(s.Opened) < track.PullsPerDay || now.Sub(s.Opened[0]) >= 24*time.Hour
}
