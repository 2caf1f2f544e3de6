package report

import (
	"fmt"

	"fineprint.example/fineprint/internal/record"
)

// topic is a section of the digest. They are in the order of their urgency.
type topic int

const (
	problems topic = iota
	mismatches
	lapses
	changes
	expiries
	failures
	waiting
	baselines
	rejections
	withdrawals
	recoveries
	decisions
	housekeeping
)

// topics holds each section's title, and how many of its entries are shown.
var topics = [...]struct {
	title string
	most  int
}{
	problems:     {"Needs fixing", 15},
	mismatches:   {"Differs from what we say", 25},
	lapses:       {"Not confirmed", 20},
	changes:      {"New changes", 40},
	expiries:     {"Expires next", 15},
	failures:     {"Could not be read", 20},
	waiting:      {"Still waiting for review", 15},
	baselines:    {"Baselines to accept", 8},
	rejections:   {"Rejected", 10},
	withdrawals:  {"Shown and taken back", 10},
	recoveries:   {"Recovered", 10},
	decisions:    {"Decided", 10},
	housekeeping: {"Also", 10},
}

// entry is one line of a digest.
type entry struct {
	record.Event
	// ended is set for a candidate that the same digest sees to its end.
	ended bool
}

type section struct {
	topic   topic
	entries []entry
}

// sections sorts a digest's events by topic, and leaves out the topics that have none.
func sections(d record.Digest) []section {
	type candidate struct {
		source string
		n      int
	}
	pulls, ended, listed := map[candidate]int{}, map[candidate]bool{}, map[candidate]bool{}
	for _, e := range d.News {
		c := candidate{e.Source, e.N}
		switch e.Type {
		case record.EventProposed:
			listed[c] = true
		case record.EventOpened:
			pulls[c] = e.Pull
		case record.EventSuperseded, record.EventWithdrawn, record.EventAccepted, record.EventRejected:
			ended[c] = true
		case record.EventReopened:
			ended[c] = false
		default:
		}
	}
	var byTopic [len(topics)][]entry
	pruned := map[string]int{}
	add := func(e record.Event, standing bool) {
		c := candidate{e.Source, e.N}
		line := entry{Event: e}
		switch e.Type {
		case record.EventOpened:
			if listed[c] {
				return
			}
		case record.EventProposed:
			line.At, line.Pull, line.ended = d.At, max(e.Pull, pulls[c]), ended[c]
		case record.EventPruned:
			at, seen := pruned[e.Detail]
			if seen {
				byTopic[housekeeping][at].Count++
				byTopic[housekeeping][at].Size += e.Size
				byTopic[housekeeping][at].Source = ""
				return
			}
			line.Count, pruned[e.Detail] = 1, len(byTopic[housekeeping])
		default:
		}
		if t := topicOf(e, standing); t != baselines || !line.ended {
			byTopic[t] = append(byTopic[t], line)
		}
	}
	// Pruning goes first, so that no number of lesser notes hides it.
	for _, pruning := range []bool{true, false} {
		for _, e := range d.News {
			if (e.Type == record.EventPruned) == pruning {
				add(e, false)
			}
		}
	}
	for _, e := range d.Standing {
		add(e, true)
	}
	var all []section
	for t, entries := range byTopic {
		if len(entries) > 0 {
			all = append(all, section{topic(t), entries})
		}
	}
	return all
}

func topicOf(e record.Event, standing bool) topic {
	switch e.Type {
	case record.EventProblem, record.EventEdited:
		return problems
	case record.EventMismatch:
		return mismatches
	case record.EventLapsed:
		return lapses
	case record.EventProposed:
		if e.Kind == record.KindBaseline || e.Kind == record.KindRebaseline {
			return baselines
		}
		if standing {
			return waiting
		}
		return changes
	case record.EventExpiring:
		return expiries
	case record.EventFailed, record.EventPagesFailed:
		return failures
	case record.EventRejected:
		return rejections
	case record.EventWithdrawn:
		return withdrawals
	case record.EventRecovered, record.EventConfirmed:
		return recoveries
	case record.EventAccepted, record.EventUnaccepted, record.EventReopened, record.EventChecked:
		return decisions
	default:
		return housekeeping
	}
}

func (s section) heading() string {
	return topics[s.topic].title + pick(len(s.entries) > 3, " ("+number(len(s.entries))+")", "")
}

func (s section) shown() []entry { return s.entries[:min(len(s.entries), topics[s.topic].most)] }

// advice holds no outside text, and reads the same as Markdown.
func (s section) advice(f forge) string {
	if s.topic != baselines || len(s.entries) < 2 {
		return ""
	}
	return pick(f.Repository == "", "To accept them all at once: fineprint accept --baselines",
		"To accept them all at once, run the workflow with the task “Accept all baselines”.")
}

func (e entry) text() string {
	if e.Type == record.EventPruned && e.Count > 1 {
		return fmt.Sprintf("The evidence of %s (%s) was let go, %s.", Count(e.Count, "candidate"), byteSize(e.Size), pruneReason(e.Detail))
	}
	return EventText(e.Event)
}

// next says where to go on from an entry: its pull request, or the command that stands for one.
func (e entry) next(f forge) string {
	switch {
	case e.Pull != 0 && f.Repository != "":
		return f.pull(e.Pull)
	case e.Type != record.EventProposed || e.ended:
		return ""
	case f.Repository == "":
		return command("diff", clip(e.Source, maxAddress))
	}
	return "Pull request not opened yet, follows."
}
