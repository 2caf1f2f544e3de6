package fetch

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/web/guard"
)

// maxDrain is the longest unwanted body that is read for the sake of keeping its connection.
const maxDrain = 16 << 10

// exchange is one request and how to take its reply. A read uses one exchange for all its redirects.
type exchange struct {
	url                *url.URL
	settings           source.Request
	etag, lastModified string
	jar                *cookiejar.Jar
	credentials        Credentials
	anonymous          bool // no credential is sent

	limit    int64 // of the decoded body
	truncate bool  // a longer body is no failure, and ends one byte past the limit
	wants    func(contentType string) bool
	makeRoom func(ctx context.Context, size int64) error
	buffer   []byte

	// unreachable is set by send when the request could not go to the host, so that no address on it can be read.
	unreachable bool
}

// send waits for the host's turn, makes one request and reads its reply.
func (c *Client) send(budget context.Context, e *exchange) (*record.Reply, *record.Failure) {
	request, failure := e.request(c.options.Version)
	if e.unreachable = failure != nil; e.unreachable {
		return nil, failure
	}
	done, ok := c.awaitTurn(budget, source.HostName(e.url.Hostname()), e.settings.Delay)
	if !ok {
		return nil, outOfBudget()
	}
	ctx, cancel := context.WithTimeout(budget, e.settings.Timeout)
	resp, body, err := c.roundTrip(ctx, e, request)
	if err != nil && ctx.Err() != nil && !is[*guard.ProxyError](err) {
		err = ctx.Err()
	}
	cancel()
	done()

	if err == nil {
		resp.Body, err = body.load(budget, e)
	}
	switch {
	case err == nil:
		return resp, nil
	case budget.Err() != nil:
		return nil, outOfBudget()
	case resp != nil && resp.Status >= http.StatusBadRequest:
		return resp, nil // the status says more than what went wrong with its body
	}
	e.unreachable = is[*connectError](err) || is[*guard.RefusedError](err) || is[*guard.ProxyError](err)
	return nil, explain(err, e)
}

// roundTrip returns a Response beside an error when only the body failed.
func (c *Client) roundTrip(ctx context.Context, e *exchange, request *http.Request) (resp *record.Reply, b body, err error) {
	reply, err := c.transport(e.url.Scheme, e.settings).RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, b, err
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusProxyAuthRequired && c.options.Guard.Proxy != "" {
		return nil, b, guard.ProxyRefusal(reply.StatusCode)
	}
	e.keepCookies(reply)
	resp = &record.Reply{URL: e.url.String(), Status: reply.StatusCode, Header: reply.Header}
	switch {
	case isRedirect(resp) || resp.Status == http.StatusNotModified || resp.Status == http.StatusNoContent:
		if 0 < reply.ContentLength && reply.ContentLength <= maxDrain {
			_, _ = io.Copy(io.Discard, reply.Body) // a failure costs only the connection
		}
	case e.wants != nil && resp.Status == http.StatusOK && !e.wants(reply.Header.Get("Content-Type")):
		err = errUnwanted
	default:
		b, err = e.readBody(ctx, reply)
	}
	return resp, b, err
}

func (e *exchange) request(version string) (*http.Request, *record.Failure) {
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
	if !e.anonymous {
		owed, failure := e.credentials.Header(e.url, e.settings)
		if failure != nil {
			return nil, failure
		}
		maps.Copy(request.Header, owed)
	}
	if e.jar != nil {
		for _, cookie := range e.jar.Cookies(e.url) {
			request.AddCookie(cookie)
		}
	}
	return request, nil
}
