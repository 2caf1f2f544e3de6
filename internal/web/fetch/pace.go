package fetch

import (
	"context"
	"time"

	"fineprint.example/fineprint/internal/wait"
)

const lanesPerHost = 2

// lanes holds the lanes to one host that carry no request now. Those who wait get them in order of arrival.
type lanes chan rest

// rest is when a lane's last request ended, and the delay that its source asked for.
type rest struct {
	since time.Time
	delay time.Duration
}

// awaitTurn waits until a request to host may start; call done when it has ended. Between the requests of two
// sources lies the longer of their delays. It reports false if ctx ends first.
func (c *Client) awaitTurn(ctx context.Context, host string, delay time.Duration) (done func(), ok bool) {
	free := shared(c, c.hosts, host, func() lanes {
		free := make(lanes, lanesPerHost)
		for range lanesPerHost {
			free <- rest{}
		}
		return free
	})
	var last rest
	select {
	case last = <-free:
	case <-ctx.Done():
		return nil, false
	}
	if pause := time.Until(last.since.Add(max(delay, last.delay))); pause > 0 {
		_ = wait.Sleep(ctx, pause) // its error is that of ctx
	}
	if ctx.Err() != nil {
		free <- last
		return nil, false
	}
	return func() { free <- rest{time.Now(), delay} }, true
}
