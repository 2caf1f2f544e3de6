package plan

import (
	"slices"

	"fineprint.example/fineprint/internal/record"
)

// TakeInBatches learns from the pull requests that moved what became of the batches, and reports whether that is
// news to the archive. The snapshots of a merge count when the default branch shows them, as for any other.
func TakeInBatches(a *record.Archive, pulls []record.Pull) (learned bool) {
	for _, p := range pulls {
		i := slices.IndexFunc(a.Batches, func(b record.Batch) bool { return b.Branch == p.Branch })
		if i < 0 {
			continue
		}
		b := &a.Batches[i]
		pull, end := b.Pull, b.End
		switch {
		case p.Open && b.End == record.BatchClosed: // reopened before its branch was deleted
			b.Pull, b.End, b.Listed = p.Number, "", false
		case p.Open && !p.ClosedByRun: // a killed run may have opened it
			b.Pull = p.Number
		case b.End != "" || b.Pull != 0 && b.Pull != p.Number:
		case p.Merged:
			b.Pull, b.End = p.Number, record.BatchMerged
		default:
			b.Pull, b.End = p.Number, record.BatchClosed
		}
		learned = learned || b.Pull != pull || b.End != end
	}
	return learned
}
