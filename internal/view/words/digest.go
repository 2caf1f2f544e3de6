package words

import (
	"fmt"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/view/escape"
)

// Headline returns the line that opens every digest. Its words never vary with the numbers, so that it can be
// searched for.
func Headline(c record.Counts) string {
	line := fmt.Sprintf("%d checked: %d unchanged, %d changed, %d unreadable, %d errors",
		c.Checked(), c.Unchanged, c.Changed, c.Unreadable, c.Errors)
	if c.Deferred > 0 {
		line += fmt.Sprintf(", %d deferred", c.Deferred)
	}
	if c.NotDue > 0 {
		line += fmt.Sprintf(", %d not due", c.NotDue)
	}
	return line
}

// DigestSubject returns the subject of a digest's e-mail. It holds no outside text.
func DigestSubject(d record.Digest) string {
	return "Fineprint, " + d.At.UTC().Format("2 Jan 2006") + ": " + Headline(d.Counts)
}

// Topic is a section of the digest. They are in the order of their urgency.
type Topic int

const (
	Problems Topic = iota
	Mismatches
	Lapses
	Changes
	Expiries
	Failures
	waiting
	baselines
	rejections
	withdrawals
	Recoveries
	Decisions
	housekeeping
)

// topics holds each section's title, and how many of its entries are shown.
var topics = [...]struct {
	title string
	most  int
}{
	Problems:     {"Needs fixing", 15},
	Mismatches:   {"Differs from what we say", 25},
	Lapses:       {"Not confirmed", 20},
	Changes:      {"New changes", 40},
	Expiries:     {"Expires next", 15},
	Failures:     {"Could not be read", 20},
	waiting:      {"Still waiting for review", 15},
	baselines:    {"Baselines to accept", 8},
	rejections:   {"Rejected", 10},
	withdrawals:  {"Shown and taken back", 10},
	Recoveries:   {"Recovered", 10},
	Decisions:    {"Decided", 10},
	housekeeping: {"Also", 10},
}

// Entry is one line of a digest.
type Entry struct {
	record.Event
	// ended is set for a candidate that the same digest sees to its end.
	ended bool
}

type section struct {
	topic   Topic
	Entries []Entry
}

// Sections sorts a digest's events by topic, and leaves out the topics that have none.
func Sections(d record.Digest) []section {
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
	var byTopic [len(topics)][]Entry
	pruned := map[string]int{}
	add := func(e record.Event, standing bool) {
		c := candidate{e.Source, e.N}
		line := Entry{Event: e}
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
		if t := TopicOf(e, standing); t != baselines || !line.ended {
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
			all = append(all, section{Topic(t), entries})
		}
	}
	return all
}

func TopicOf(e record.Event, standing bool) Topic {
	switch e.Type {
	case record.EventProblem, record.EventEdited:
		return Problems
	case record.EventMismatch:
		return Mismatches
	case record.EventLapsed:
		return Lapses
	case record.EventProposed:
		if e.Kind == record.KindBaseline || e.Kind == record.KindRebaseline {
			return baselines
		}
		if standing {
			return waiting
		}
		return Changes
	case record.EventExpiring:
		return Expiries
	case record.EventFailed, record.EventPagesFailed:
		return Failures
	case record.EventRejected:
		return rejections
	case record.EventWithdrawn:
		return withdrawals
	case record.EventRecovered, record.EventConfirmed:
		return Recoveries
	case record.EventAccepted, record.EventUnaccepted, record.EventReopened, record.EventChecked:
		return Decisions
	default:
		return housekeeping
	}
}

func (s section) Heading() string {
	return topics[s.topic].title + Pick(len(s.Entries) > 3, " ("+Number(len(s.Entries))+")", "")
}

func (s section) Shown() []Entry { return s.Entries[:min(len(s.Entries), topics[s.topic].most)] }

// Advice holds no outside text, and reads the same as Markdown.
func (s section) Advice(f Forge) string {
	if s.topic != baselines || len(s.Entries) < 2 {
		return ""
	}
	return Pick(f.Repository == "", "To accept them all at once: fineprint accept --baselines",
		"To accept them all at once, run the workflow with the task “Accept all baselines”.")
}

func (e Entry) Text() string {
	if e.Type == record.EventPruned && e.Count > 1 {
		return fmt.Sprintf("The evidence of %s (%s) was let go, %s.", Count(e.Count, "candidate"), byteSize(e.Size), pruneReason(e.Detail))
	}
	return Event(e.Event)
}

// Next says where to go on from an entry: its pull request, or the command that stands for one.
func (e Entry) Next(f Forge) string {
	switch {
	case e.Pull != 0 && f.Repository != "":
		return f.Pull(e.Pull)
	case e.Type != record.EventProposed || e.ended:
		return ""
	case f.Repository == "":
		return Command("diff", Clip(e.Source, escape.MaxAddress))
	}
	return "Pull request not opened yet, follows."
}
