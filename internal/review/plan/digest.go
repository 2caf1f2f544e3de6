package plan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/review/claim"
	"fineprint.example/fineprint/internal/review/track"
	"fineprint.example/fineprint/internal/source"
)

// IsNews reports whether people should hear of an event. Of failures they hear the first and the third in a row.
func IsNews(e record.Event) bool {
	switch e.Type {
	case record.EventObserved, record.EventOpened, record.EventSuperseded:
		return false
	case record.EventFailed:
		return e.Count == 1 || e.Count == 3
	}
	return true
}

// Desk is what a digest is made from.
type Desk struct {
	Archive *record.Archive
	States  []*record.State
	Config  *source.Config
	Now     time.Time
	// Renewing reports whether a source is read well and on time, so that its freshness is not running out.
	Renewing func(*record.State) bool
}

// NewDay reports whether no digest was cut yet today.
func (d Desk) NewDay() bool {
	day := func(t time.Time) string { return t.In(d.Config.Settings.Location).Format(time.DateOnly) }
	return d.Archive.Digests == 0 || day(d.Now) > day(d.Archive.DigestAt)
}

// Untold returns the problems that no digest named today, so that one which lasts is said once a day.
func (d Desk) Untold(problems []record.Event) []record.Event {
	told := map[string]bool{}
	if !d.NewDay() {
		for _, key := range d.Archive.Told {
			told[key] = true
		}
	}
	for _, e := range d.Archive.News {
		told[problemKey(e)] = true
	}
	var untold []record.Event
	for _, e := range problems {
		if key := problemKey(e); !told[key] {
			told[key], untold = true, append(untold, e)
		}
	}
	return untold
}

func problemKey(e record.Event) string {
	if e.Type != record.EventProblem {
		return ""
	}
	return record.Sum([]byte(e.Source + "\n" + e.Detail))[:12]
}

// Draft returns the digest as it would be now, of the sources that are wanted.
func (d Desk) Draft(wanted func(id string) bool) record.Digest {
	digest := record.Digest{At: d.Now}
	byID := make(map[string]*record.State, len(d.States))
	for _, s := range d.States {
		byID[s.ID] = s
	}
	type subject struct {
		source string
		what   record.EventType
		lapse  record.Lapse
	}
	inNews := map[subject]bool{}
	for _, e := range d.Archive.News {
		if e.Source != "" && !wanted(e.Source) {
			continue
		}
		s := byID[e.Source]
		if open := s != nil && s.Pending != nil && s.Pending.N == e.N; open {
			e.Pull = s.Pending.Pull
		} else if e.Type == record.EventProposed {
			continue // its end, or its successor, is news in its place
		}
		digest.News, inNews[subject{e.Source, e.Type, e.Lapse}] = append(digest.News, e), true
	}
	leased := Leased(d.Archive, "", d.Now)
	for _, s := range d.States {
		if s.Removed || !wanted(s.ID) {
			continue
		}
		digest.Counts.Add(d.outcome(s, leased[s.ID]))
		for _, e := range d.standing(s) {
			if e.Source = s.ID; !inNews[subject{e.Source, e.Type, e.Lapse}] {
				digest.Standing = append(digest.Standing, e)
			}
		}
	}
	slices.SortStableFunc(digest.Standing, func(a, b record.Event) int { return soonest(a.Until).Compare(soonest(b.Until)) })
	return digest
}

// soonest orders times with "never" last.
func soonest(t time.Time) time.Time {
	if t.IsZero() {
		return time.Unix(1<<40, 0)
	}
	return t
}

func (d Desk) outcome(s *record.State, leased bool) record.Outcome {
	switch {
	case s.Read.Digest > d.Archive.Digests:
		return s.Read.Outcome
	case s.Read.Deferred || leased:
		return record.Deferred
	}
	return ""
}

func (d Desk) standing(s *record.State) []record.Event {
	events := claim.Lapsed(s, d.Now)
	if c := s.Pending; c != nil {
		events = append(events, track.Waiting(s))
		if c.Edited {
			events = append(events, record.Event{At: d.Now, Type: record.EventEdited, Version: c.Version, N: c.N, Pull: c.Pull})
		}
	}
	if a := s.Accepted; a != nil && a.Edited {
		events = append(events, record.Event{At: a.At, Type: record.EventEdited, Version: a.Version, By: a.By})
	}
	if c := track.ShownRejection(s); c != nil {
		events = append(events, record.Event{At: c.Seen, Type: record.EventRejected, Version: c.Version, N: c.N, Pull: c.Pull})
	}
	if s.Site != nil {
		if e, ok := track.FailedPages(s.Site, func(string) bool { return true }); ok {
			events = append(events, e)
		}
	}
	// A deadline already stands on its candidate's line.
	isDeadline := func(e record.Event) bool { return e.Lapse == record.LapseOverdue }
	return append(events, slices.DeleteFunc(claim.Ends(s, d.Now, d.Renewing(s)), isDeadline)...)
}

// Recipients returns who gets digests by e-mail or webhook, with the sources that each is sent.
func Recipients(config *source.Config) map[record.Recipient]map[string]bool {
	recipients := map[record.Recipient]map[string]bool{}
	route := func(channel record.Channel, addresses []string, id string) {
		for _, address := range addresses {
			to := record.Recipient{Channel: channel, Address: address}
			if recipients[to] == nil {
				recipients[to] = map[string]bool{}
			}
			recipients[to][id] = true
		}
	}
	for _, src := range config.Sources {
		route(record.ChannelEmail, src.Email, src.ID)
		route(record.ChannelWebhook, src.Webhooks, src.ID)
	}
	return recipients
}

// Cut closes the period since the last digest: it returns the whole digest, and puts each recipient's part in the
// outbox. After the day's first, a recipient gets one only with news.
func (d Desk) Cut(onForge bool) record.Digest {
	a, daily := d.Archive, d.NewDay()
	whole := d.Draft(func(string) bool { return true })
	whole.ID = d.Now.UTC().Format("20060102-150405") + "-" + strconv.Itoa(a.Digests+1)
	post := func(to record.Recipient, digest record.Digest) {
		if digest.ID = whole.ID; daily || d.Config.Settings.DigestEveryRun || len(digest.News) > 0 {
			a.Outbox = append(a.Outbox, record.Delivery{To: to, Digest: digest})
		}
	}
	if onForge {
		post(record.Recipient{Channel: record.ChannelForge}, whole)
	}
	recipients := Recipients(d.Config)
	for _, to := range slices.SortedFunc(maps.Keys(recipients), func(a, b record.Recipient) int {
		return cmp.Or(cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Address, b.Address))
	}) {
		// Nobody can tell whose an invalid or removed source is, so everybody hears of it.
		post(to, d.Draft(func(id string) bool { return recipients[to][id] || d.Config.Source(id) == nil }))
	}

	if daily {
		a.Told = nil
	}
	for _, e := range a.News {
		if key := problemKey(e); key != "" {
			a.Told = append(a.Told, key)
		}
	}
	a.Digests, a.DigestAt, a.News = a.Digests+1, d.Now, nil
	return whole
}
