package crawl

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/wait"
	"fineprint.example/fineprint/internal/web/fetch"
)

// visit is what came of asking for one address.
type visit struct {
	final   *url.URL         // after redirects; nil if no reply came
	resp    *record.Response // set only beside text
	at      time.Time
	text    string
	links   []string
	failure *record.Failure
}

func (job *Job) read(ctx context.Context, request fetch.Request, start bool) visit {
	resp, failure := job.Client.Get(ctx, request)
	if failure != nil {
		return visit{failure: failure}
	}
	final, _ := url.Parse(resp.URL) // the client has requested it
	result, failure := job.Read(ctx, resp, start)
	v := visit{final: final, at: job.Now(), text: result.Text, links: result.Links}
	switch {
	case failure != nil && ctx.Err() != nil:
		v.failure = outOfBudget()
	case failure != nil:
		v.failure = new(*failure)
		v.failure.RetryAfter = wait.RetryAfter(resp.Header, v.at)
	case !start && !result.HTML:
		v.failure = &record.Failure{Reason: record.ReasonUnsupportedType, Detail: "The reply is not an HTML page."}
	default:
		v.resp = resp
		return v
	}
	return v
}

func outOfBudget() *record.Failure {
	return &record.Failure{Reason: record.ReasonBudget, Detail: "The run ended before the site was read."}
}

// tooSlow returns the failure of a request that the budget cut, if it was first in line after an earlier run had
// no time for it either. Without that, one address that never answers would hold up its site for good.
func (c *crawler) tooSlow(ctx context.Context, failure *record.Failure) *record.Failure {
	overdue := c.overdue
	c.overdue = false
	if !overdue || !is(failure, record.ReasonBudget) || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return failure
	}
	return &record.Failure{
		Reason: record.ReasonTimeout,
		Detail: "No complete reply came in the time that two runs had for this site.",
		Hint:   "If it lasts, raise --budget.",
	}
}

// take decides what a visit means for the address that was asked for. A page goes by the address where its
// redirects end. But a watched page keeps its own when they end in a failure or outside the site, so that it is
// never dropped without a word.
func (c *crawler) take(asked string, v visit) {
	if c.finished[asked] {
		return // a redirect got there first
	}
	c.finished[asked] = true
	if is(v.failure, record.ReasonRateLimited) {
		c.throttled++
	}
	hasText := c.pages[asked] != nil && !c.pages[asked].Read.IsZero()
	inside := v.final != nil && c.scope.holds(v.final)
	address := asked
	if inside && (v.failure == nil || !hasText) {
		address = c.scope.address(v.final)
	}

	switch {
	case is(v.failure, record.ReasonNotFound), !hasText && (isNoPage(v.failure) || v.final != nil && !inside):
		c.drop(asked)
		if is(v.failure, record.ReasonRedirectPage) {
			c.reach(v.links...)
		}
	case address != asked && (c.finished[address] || v.failure != nil && c.pages[address] != nil):
		c.drop(asked)
		c.reach(address)
	case v.failure != nil:
		c.list(asked, address, v.failure)
		c.reach(v.links...)
	case c.pages[address] == nil && c.isTwin(asked, address, v.text):
		c.drop(asked)
	default:
		delete(c.pages, asked)
		c.keep(address, v)
		c.reach(v.links...)
	}
}

// isNoPage reports whether a failure shows that an address is not a page of the site at all.
func isNoPage(failure *record.Failure) bool {
	return is(failure, record.ReasonUnsupportedType) || is(failure, record.ReasonRobotsForbids) ||
		is(failure, record.ReasonRedirectRefused) || is(failure, record.ReasonRedirectPage)
}

func is(failure *record.Failure, reason record.Reason) bool {
	return failure != nil && failure.Reason == reason
}

func (c *crawler) drop(address string) {
	if c.pages[address] == nil {
		c.wasted++
	}
	delete(c.pages, address)
}

// list keeps a page that failed, with the time of its last good read.
func (c *crawler) list(asked, address string, failure *record.Failure) {
	page := &record.SitePage{URL: address, Path: pathOf(address), Failure: failure}
	if before := c.pages[asked]; before != nil {
		page.Read = before.Read
	}
	delete(c.pages, asked)
	c.pages[address], c.partial = page, true
	c.reached[address], c.finished[address] = true, true
}

func (c *crawler) keep(address string, v visit) {
	page := &record.SitePage{URL: address, Path: pathOf(address), Read: v.at}
	c.pages[address], c.texts[address] = page, v.text
	c.reached[address], c.finished[address] = true, true
	if c.job.Keep != nil {
		c.job.Keep(page.Path, v.resp)
	}
}

// isTwin reports whether a new address repeats a watched page, as "/docs/index.html" mostly repeats "/docs/".
// Only the text can tell, so where the watched one is still to be read, asked goes back into the queue.
func (c *crawler) isTwin(asked, address, text string) bool {
	twin := indexTwin(address)
	if c.pages[twin] == nil || twin == asked {
		return false
	}
	if !c.finished[twin] {
		c.reach(twin)
		c.finished[asked] = false
		c.fresh = append(c.fresh, asked)
		return true
	}
	twinText, known := c.texts[twin]
	return !known || twinText == text
}

// indexTwin returns the other name of a folder's page, or "" for any other address.
func indexTwin(address string) string {
	if folder, ok := strings.CutSuffix(address, "/index.html"); ok {
		return folder + "/"
	}
	if strings.HasSuffix(address, "/") {
		return address + "index.html"
	}
	return ""
}
