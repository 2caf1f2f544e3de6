package fetch

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/web/guard"
	"fineprint.example/fineprint/internal/web/robots"
)

const maxRedirects = 5

// Request is one address to read.
type Request struct {
	URL      string
	Settings source.Request // with its defaults filled in
	// ETag and LastModified make the request conditional. Take them from Validators.
	ETag, LastModified string
	// WithinDomain lets redirects lead anywhere in the registrable domain of URL.
	WithinDomain bool
	// HTMLOnly makes a successful reply that declares another type fail as unsupported, without being read.
	HTMLOnly bool
}

// Get returns the final reply to a request, whatever its status; a 304 comes only in answer to validators.
//
// ctx carries the run's budget: when it ends, the failure is record.ReasonBudget. The source's timeout applies to
// each request from the moment that it is the request's turn.
func (c *Client) Get(ctx context.Context, r Request) (*record.Response, *record.Failure) {
	first, failure := parse(r.URL, r.Settings)
	if failure != nil {
		return nil, failure
	}
	ask := exchange{
		url: first, settings: r.Settings, limit: r.Settings.MaxBytes, htmlOnly: r.HTMLOnly,
		etag: r.ETag, lastModified: r.LastModified,
	}
	for redirects := 0; ; {
		if failure := c.obeyRobots(ctx, ask.url, r.Settings); failure != nil {
			return nil, failure
		}
		resp, failure := c.send(ctx, &ask)
		if failure != nil {
			return nil, failure
		}
		conditional := ask.etag != "" || ask.lastModified != ""
		// Validators speak of one address. Another could answer 304 to them while it holds other text.
		ask.etag, ask.lastModified = "", ""
		switch {
		case resp.Status == http.StatusNotModified && !conditional:
			return nil, fail(record.ReasonHTTPStatus, "The server answered 304 Not Modified to a request that named no earlier reply.")
		case resp.Status == http.StatusNotModified && contradicts(resp.Header, r):
			continue
		case !isRedirect(resp):
			if redirects == 0 {
				resp.URL = r.URL
			}
			return resp, nil
		case redirects == maxRedirects:
			return nil, fail(record.ReasonTooManyRedirects, "The page redirects more than %d times.", maxRedirects)
		}
		redirects++
		if ask.url, failure = redirectTarget(ask.url, resp, r.Settings); failure != nil {
			return nil, failure
		}
		if !r.Reaches(ask.url) {
			return nil, fail(record.ReasonRedirectRefused, "The page redirects to another host: %s.", display(ask.url))
		}
	}
}

// Reaches reports whether the host of target is one that the request may be led to.
func (r Request) Reaches(target *url.URL) bool {
	first, err := url.Parse(r.URL)
	if err != nil {
		return false
	}
	from, to := source.HostName(first.Hostname()), source.HostName(target.Hostname())
	listed := func(host string) bool { return source.HostName(host) == to }
	return from == to || slices.ContainsFunc(r.Settings.AllowHosts, listed) || r.WithinDomain && domain(from) == domain(to)
}

// Origin returns the one spelling of a URL's scheme, host and port, such as "https://partner.example".
func Origin(u *url.URL) string {
	host := source.HostName(u.Hostname())
	if strings.Contains(host, ":") {
		host = "[" + strings.Replace(host, "%", "%25", 1) + "]"
	}
	if port := u.Port(); port != "" && u.Scheme+port != "https443" && u.Scheme+port != "http80" {
		host += ":" + port
	}
	return u.Scheme + "://" + host
}

// domain returns a host's registrable domain. An IP address, or a name that has none, is its own.
func domain(host string) string {
	if registrable, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return registrable
	}
	return host
}

func parse(address string, settings source.Request) (*url.URL, *record.Failure) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, &record.Failure{Reason: record.ReasonAddressRefused, Detail: "The address is not a valid URL.", Hint: "Correct url."}
	}
	if err := guard.CheckURL(u, settings); err != nil {
		return nil, refusal(record.ReasonAddressRefused, "The address was refused", err)
	}
	return sendable(u), nil
}

// sendable escapes what people and servers leave raw in a query, as a browser does. A valid query stays as it
// is, since it may be signed.
func sendable(u *url.URL) *url.URL {
	if strings.ContainsFunc(u.RawQuery, func(r rune) bool { return r <= ' ' || r > '~' }) {
		u.RawQuery = robots.Normalize(u.RawQuery)
	}
	return u
}

func isRedirect(resp *record.Response) bool {
	switch resp.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return resp.Header.Get("Location") != ""
	}
	return false
}

func redirectTarget(from *url.URL, resp *record.Response, settings source.Request) (*url.URL, *record.Failure) {
	to, err := from.Parse(resp.Header.Get("Location"))
	if err != nil {
		return nil, &record.Failure{
			Reason: record.ReasonRedirectRefused,
			Detail: "The server redirects to something that is not a valid URL.",
			Hint:   record.ReasonTooManyRedirects.Advice(),
		}
	}
	if err := guard.CheckURL(to, settings); err != nil {
		return nil, refusal(record.ReasonRedirectRefused, fmt.Sprintf("The redirect to %s was refused", display(to)), err)
	}
	to.Fragment = cmp.Or(to.Fragment, from.Fragment)
	return sendable(to), nil
}

// keepCookies moves a reply's cookies into the jar of its read. Only a redirect leaves a request to send them with.
func (e *exchange) keepCookies(reply *http.Response) {
	if reply.Header.Get("Location") != "" {
		if e.jar == nil {
			e.jar, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it never fails
		}
		e.jar.SetCookies(e.url, reply.Cookies())
	}
	reply.Header.Del("Set-Cookie")
	reply.Header.Del("Set-Cookie2")
}
