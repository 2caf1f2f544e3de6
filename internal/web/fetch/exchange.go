package fetch

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

// maxDrain is the longest unwanted body that is read for the sake of keeping its connection.
const maxDrain = 16 << 10

// exchange is one request and how to take its reply. A read uses one exchange for all its redirects.
type exchange struct {
	url                *url.URL
	settings           source.Request
	etag, lastModified string
	jar                *cookiejar.Jar

	limit    int64 // of the decoded body
	truncate bool  // a longer body is no failure, and ends one byte past the limit
	htmlOnly bool

	// unreachable is set by send when there was no connection to the host, so that no address on it can be read.
	unreachable bool
}

// send waits for the host's turn, makes one request and reads its reply.
func (c *Client) send(budget context.Context, e *exchange) (*record.Response, *record.Failure) {
	done, ok := c.awaitTurn(budget, source.HostName(e.url.Hostname()), e.settings.Delay)
	if !ok {
		return nil, outOfBudget()
	}
	defer done()
	ctx, cancel := context.WithTimeout(budget, e.settings.Timeout)
	defer cancel()

	resp, err := c.roundTrip(ctx, e)
	if err == nil {
		return resp, nil
	}
	if budget.Err() != nil {
		return nil, outOfBudget()
	}
	if resp != nil && resp.Status >= http.StatusBadRequest {
		return resp, nil // the status says more than what went wrong with its body
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	_, e.unreachable = errors.AsType[*connectError](err)
	return nil, explain(err, e)
}

// roundTrip returns a Response beside an error when only the body failed.
func (c *Client) roundTrip(ctx context.Context, e *exchange) (*record.Response, error) {
	reply, err := c.transport(e.settings).RoundTrip(e.request(c.options.Version).WithContext(ctx))
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	e.keepCookies(reply)
	resp := &record.Response{URL: e.url.String(), Status: reply.StatusCode, Header: reply.Header}
	switch {
	case isRedirect(resp) || resp.Status == http.StatusNotModified || resp.Status == http.StatusNoContent:
		if 0 < reply.ContentLength && reply.ContentLength <= maxDrain {
			_, _ = io.Copy(io.Discard, reply.Body) // a failure costs only the connection
		}
	case e.htmlOnly && resp.Status == http.StatusOK && !mayBeHTML(reply.Header.Get("Content-Type")):
		err = errNotHTML
	default:
		resp.Body, err = readBody(reply, e.limit, e.truncate)
	}
	return resp, err
}

func (e *exchange) request(version string) *http.Request {
	request := &http.Request{Method: http.MethodGet, URL: e.url, Header: http.Header{
		"User-Agent":      {UserAgent(e.settings, version)},
		"Accept":          {"text/html,application/xhtml+xml,*/*;q=0.8"},
		"Accept-Encoding": {"gzip, br, zstd"},
	}}
	for _, header := range [][2]string{
		{"Accept-Language", e.settings.Language},
		{"If-None-Match", e.etag},
		{"If-Modified-Since", e.lastModified},
	} {
		if header[1] != "" {
			request.Header.Set(header[0], header[1])
		}
	}
	if e.jar != nil {
		for _, cookie := range e.jar.Cookies(e.url) {
			request.AddCookie(cookie)
		}
	}
	return request
}

func mayBeHTML(contentType string) bool {
	mediaType, _, _ := strings.Cut(contentType, ";")
	return mediaType == "" || strings.Contains(strings.ToLower(mediaType), "html")
}
