package track

import (
	"testing"
	"time"
	_ "time/tzdata"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

func TestSlots(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	daily := source.Schedule{Every: day, Location: time.UTC}
	hourly := source.Schedule{Every: time.Hour, Location: berlin}
	weekly := source.Schedule{Every: 7 * day, Location: time.UTC}
	atSix := source.Schedule{Every: day, At: 6 * time.Hour, Location: berlin}
	inTheGap := source.Schedule{Every: day, At: 150 * time.Minute, Location: berlin}
	for _, row := range []struct {
		name      string
		schedule  source.Schedule
		read, now string // in UTC. Berlin's clocks go forward on 28 March and back on 31 October, at 01:00.
		due       bool
	}{
		{"later on the same day", daily, "03-01 00:00", "03-01 23:59", false},
		{"a job that starts early", daily, "03-01 07:00", "03-02 05:00", true},
		{"just past midnight", daily, "03-01 23:59", "03-02 00:00", true},
		{"a week's Sunday", weekly, "03-01 06:00", "03-07 23:59", false},
		{"the next Monday", weekly, "03-07 06:00", "03-08 00:00", true},
		{"before six in winter", atSix, "03-01 12:00", "03-02 04:59", false},
		{"at six in winter", atSix, "03-01 12:00", "03-02 05:00", true},
		{"before six after a short night", atSix, "03-27 05:00", "03-28 03:59", false},
		{"at six after a short night", atSix, "03-27 05:00", "03-28 04:00", true},
		{"before six after a long night", atSix, "10-30 12:00", "10-31 04:59", false},
		{"at six after a long night", atSix, "10-30 12:00", "10-31 05:00", true},
		{"a start that the clocks skip", inTheGap, "03-27 12:00", "03-28 01:00", true},
		{"a start that the clocks repeat", inTheGap, "10-31 00:35", "10-31 01:35", false},
		{"the hour that comes twice", hourly, "10-31 00:10", "10-31 01:10", true},
		{"a read dated ahead by another machine", daily, "03-02 00:01", "03-01 23:59", false},
	} {
		parse := func(text string) time.Time {
			at, err := time.Parse("2006-01-02 15:04", "2027-"+text)
			if err != nil {
				t.Fatal(err)
			}
			return at
		}
		if got := Due(&record.State{Read: record.Read{At: parse(row.read)}}, row.schedule, "", parse(row.now)); got != row.due {
			t.Errorf("%s: due is %t", row.name, got)
		}
	}
}

func TestTheWaitBeforeTheNextRead(t *testing.T) {
	const hour = time.Hour
	for _, row := range []struct {
		name  string
		every time.Duration
		read  record.Read // at 06:00
		wait  time.Duration
	}{
		{"a good read", day, record.Read{}, 18 * hour},
		{"one failure", day, record.Read{Failures: 1}, hour},
		{"two", day, record.Read{Failures: 2}, 6 * hour},
		{"three, read daily", day, record.Read{Failures: 3}, 21 * hour},
		{"many, read hourly", hour, record.Read{Failures: 40}, 24 * hour},
		{"one, read every five minutes", 5 * time.Minute, record.Read{Failures: 1}, 5 * time.Minute},
		{"two, read every five minutes", 5 * time.Minute, record.Read{Failures: 2}, 30 * time.Minute},
		{"many, read every five minutes", 5 * time.Minute, record.Read{Failures: 9}, 2 * hour},
		{"a longer Retry-After", day, record.Read{Failures: 1, NotBefore: start.Add(9 * hour)}, 9 * hour},
		{"a shorter Retry-After", day, record.Read{Failures: 2, NotBefore: start.Add(hour)}, 6 * hour},
		{"an edited file", day, record.Read{Failures: 3, Key: "old"}, 0},
		{"an edited file and Retry-After", day, record.Read{Failures: 1, Key: "old", NotBefore: start.Add(2 * hour)}, 2 * hour},
		{"deferred", day, record.Read{Deferred: true}, 0},
	} {
		row.read.At = start
		var wait time.Duration
		for !Due(&record.State{Read: row.read}, source.Schedule{Every: row.every, Location: time.UTC}, "", start.Add(wait)) {
			wait += time.Minute
		}
		if wait != row.wait {
			t.Errorf("%s: waits %v, want %v", row.name, wait, row.wait)
		}
	}
}
