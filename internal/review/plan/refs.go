package plan

import (
	"maps"
	"slices"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/record"
)

const candidateRefs = record.BranchPrefix + record.CandidatePrefix

// Refs maps full ref names to the objects that they hold.
type Refs map[string]record.Object

// Branch returns the tip of a source's n-th candidate, or "".
func (r Refs) Branch(id string, n int) record.Object { return r[record.CandidateRef(id, n)] }

// MissingBranches returns the sources whose open candidate has no branch.
func MissingBranches(states []*record.State, refs Refs) []*record.State {
	var missing []*record.State
	for _, s := range states {
		if s.Pending != nil && refs.Branch(s.ID, s.Pending.N) == "" {
			missing = append(missing, s)
		}
	}
	return missing
}

// UnrecordedBranches returns the branches of candidates that the ledger has not numbered, sorted. No killed run
// leaves one, since a branch is written after its entry.
func UnrecordedBranches(states []*record.State, refs Refs) []string {
	bySlug := BySlug(states)
	var unrecorded []string
	for name := range refs {
		if s, n := bySlug.Numbered(candidateRefs, name); s != nil && n > s.Candidates {
			unrecorded = append(unrecorded, record.CandidateBranch(s.ID, n))
		}
	}
	slices.Sort(unrecorded)
	return unrecorded
}

// SpentRefs returns the refs to delete, sorted: the branches of ended candidates whose pull request is closed, unless
// a person added to them, and pruned evidence.
func SpentRefs(states []*record.State, refs Refs) []string {
	var spent []string
	for _, s := range states {
		for _, closing := range s.Closing {
			if closing.Pull == 0 && isOurs(refs, s.ID, closing) {
				spent = append(spent, record.CandidateRef(s.ID, closing.N))
			}
		}
	}
	spent = append(spent, prunedRefs(states, refs)...)
	slices.Sort(spent)
	return spent
}

func isOurs(refs Refs, id string, closing record.Closing) bool {
	return closing.Commit != "" && refs.Branch(id, closing.N) == closing.Commit
}

// prunedRefs leaves alone any evidence that the ledger has not numbered yet: a run may be about to record it.
func prunedRefs(states []*record.State, refs Refs) []string {
	bySlug := BySlug(states)
	var pruned []string
	for name := range refs {
		if s, n := bySlug.Numbered(record.EvidencePrefix, name); s != nil && n <= s.Candidates &&
			!slices.ContainsFunc(s.Evidence, func(e record.Evidence) bool { return e.N == n }) {
			pruned = append(pruned, name)
		}
	}
	return pruned
}

// ForgetClosed drops the closings that leave nothing to do.
func ForgetClosed(states []*record.State, refs Refs) {
	for _, s := range states {
		s.Closing = slices.DeleteFunc(s.Closing, func(c record.Closing) bool { return c.Pull == 0 && !isOurs(refs, s.ID, c) })
	}
}

// Slugs holds states by the name that stands for them in refs.
type Slugs map[string]*record.State

// Numbered returns the source and the candidate's number that a name gives after the prefix. The source is nil for
// any other name.
func (index Slugs) Numbered(prefix, name string) (*record.State, int) {
	rest, ok := strings.CutPrefix(name, prefix)
	if !ok {
		return nil, 0
	}
	slug, n, _ := record.ParseNumbered(rest)
	return index[slug], n
}

// BySlug indexes states.
func BySlug(states []*record.State) Slugs {
	index := make(Slugs, len(states))
	for _, s := range states {
		index[record.Slug(s.ID)] = s
	}
	return index
}

// Adopt gives the states the candidates that have refs and that the ledger has forgotten, so that their numbers
// are not used again, their evidence is kept for its time, and their branches and pull requests are closed.
func Adopt(states []*record.State, refs Refs, now time.Time) {
	bySlug, highest := BySlug(states), map[*record.State]int{}
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		if s, n := bySlug.Numbered(record.EvidencePrefix, name); s != nil && n > s.Candidates {
			s.Evidence = append(s.Evidence, record.Evidence{N: n, Commit: refs[name], At: now})
			highest[s] = max(highest[s], n)
		}
		if s, n := bySlug.Numbered(candidateRefs, name); s != nil && n > s.Candidates {
			s.Closing = append(s.Closing, record.Closing{N: n, Why: record.EventSuperseded, Commit: refs[name]})
			highest[s] = max(highest[s], n)
		}
	}
	for s, n := range highest {
		s.Candidates = n
	}
}
