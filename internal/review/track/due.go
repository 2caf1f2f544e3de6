package track

import (
	"slices"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

const day = 24 * time.Hour

// backoff is the wait after the first, the second and each further failure in a row.
var backoff = [...]time.Duration{time.Hour, 6 * time.Hour, day}

// earlyStart is how much sooner than yesterday's a daily job may start and still retry a failing source.
const earlyStart = 3 * time.Hour

// Due reports whether a source wants a read. Key stands for its present settings: new ones are tried at once,
// unless the server asked us to wait.
func Due(s *record.State, schedule source.Schedule, key string, now time.Time) bool {
	read := s.Read
	switch {
	case now.Before(read.NotBefore):
		return false
	case read.At.IsZero() || read.Deferred || read.Key != key:
		return true
	}
	waited, newSlot := now.Sub(read.At), slot(schedule, now) > slot(schedule, read.At)
	if read.Failures == 0 {
		return newSlot || waited >= schedule.Every // the latter only when clocks were put back
	}
	wait := backoff[min(read.Failures, len(backoff))-1]
	if schedule.Every < time.Hour { // it waits as many slots as others do hours
		return slot(schedule, now)-slot(schedule, read.At) >= int64(wait/time.Hour) || waited >= wait
	}
	return waited >= wait || wait == day && schedule.Every == day && newSlot && waited >= day-earlyStart
}

// slot numbers the schedule's slots by the wall clock, so that they keep their hour through daylight saving.
// Weeks start on Monday.
func slot(schedule source.Schedule, t time.Time) int64 {
	const mondayBeforeEpoch = 3 * day
	_, offset := t.In(schedule.Location).Zone()
	wall := t.Unix() + int64(offset) + int64((mondayBeforeEpoch-schedule.At)/time.Second)
	return wall / int64(schedule.Every/time.Second)
}

// Renewing reports whether a source's freshness will be renewed in time if all goes on as it does: its last read
// was good in full, none is overdue, and the next comes before the last one is stale.
func Renewing(s *record.State, src *source.Source, key string, now time.Time) bool {
	next := s.Read.At.Add(src.Schedule.Every)
	return !src.Policy.Manual && !s.Read.Outcome.Failed() && !Due(s, src.Schedule, key, now) &&
		s.LastGoodRead.Add(src.Policy.FreshFor.Duration()).After(next) && !pageFails(s.Site)
}

func pageFails(site *record.Site) bool {
	return site != nil && slices.ContainsFunc(site.Pages, func(p record.SitePage) bool { return p.Failure != nil && !p.Read.IsZero() })
}

// invalidSchedule makes a file that stays invalid fail once a day, like any other source that stays broken.
var invalidSchedule = source.Schedule{Every: day, Location: time.UTC}

// Wanted reports whether a run is to read a source. Src is nil for an invalid file, whose read is a failure.
func Wanted(s *record.State, src *source.Source, key string, force bool, now time.Time) bool {
	if src == nil {
		return force || Due(s, invalidSchedule, key, now)
	}
	return !src.Policy.Manual && (force || Due(s, src.Schedule, key, now))
}

// Overtaken returns why a read no longer counts by the time that it is recorded, or nil if it does. Key stands for the
// source's settings by then, leased says that another run is reading it, and chosenAfter is the time of its last
// read when this one began.
func Overtaken(s *record.State, o Observation, key string, leased bool, chosenAfter time.Time) *record.Failure {
	switch {
	case leased || s.Read.At.After(later(o.At, chosenAfter)):
		return &record.Failure{Reason: record.ReasonLeased}
	case key != o.Key:
		return &record.Failure{Reason: record.ReasonBudget, Hint: "Its file was edited during the read; the next run reads it."}
	}
	return nil
}
