package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	gh "github.com/google/go-github/v62/github"
)

const (
	requestTimeout = time.Minute
	maxAttempts    = 4
	maxRedirects   = 3
)

// access is what a request is for.
type access struct {
	permission string // as a workflow names it
	reserved   bool   // it may draw on what is kept back for the board and the digest
}

var (
	onPulls    = access{permission: "pull-requests: write"}
	onContents = access{permission: "contents: write"}
	onBoard    = access{permission: "issues: write", reserved: true}
)

// request is one API call. The typed services of go-github cannot spell Gitea's parameters or decode its issues, so
// requests name their own paths.
type request struct {
	access
	method, path string
	query        url.Values
	body, reply  any

	// landed is for a write that must not happen twice. After an attempt whose fate is unknown, it says whether
	// the write took effect.
	landed func() (bool, error)
}

// client sends requests, and tries them again within the limits.
type client struct {
	site  site
	token string
	http  *http.Client
	limits
}

func newClient(o Options, token string) *client {
	c := &client{token: token, http: &http.Client{}, limits: limits{now: o.Now, sleep: o.Sleep}}
	if o.HTTP != nil {
		*c.http = *o.HTTP
	}
	c.http.CheckRedirect = stayOnHost
	if c.now == nil {
		c.now = time.Now
	}
	if c.sleep == nil {
		c.sleep = sleep
	}
	return c
}

// stayOnHost follows the redirects of a renamed repository. It follows none that would carry the token elsewhere,
// or turn a write into a read that looks like success.
func stayOnHost(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method ||
		next.URL.Scheme != first.URL.Scheme || hostOf(next.URL) != hostOf(first.URL) {
		return http.ErrUseLastResponse
	}
	return nil
}

func (c *client) get(ctx context.Context, a access, path string, reply any) error {
	return c.do(ctx, request{access: a, method: http.MethodGet, path: path, reply: reply})
}

func (c *client) do(ctx context.Context, r request) error {
	_, err := c.exchange(ctx, r)
	return err
}

// exchange returns the response that succeeded, which is nil for a write that landed unseen.
func (c *client) exchange(ctx context.Context, r request) (*gh.Response, error) {
	paced := r.method != http.MethodGet && !c.site.gitea
	for attempt := 0; ; attempt++ {
		if err := c.admit(ctx, r.access, paced); err != nil {
			return nil, err
		}
		began := c.now()
		resp, err := c.send(ctx, r)
		c.observe(resp, paced)
		if err == nil {
			return resp, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		failed, last := c.describe(r, resp, err), attempt == maxAttempts-1
		if c.throttled(resp, err, attempt) {
			if last {
				return nil, fmt.Errorf("%w (%s)", ErrRateLimited, failed.Error())
			}
			continue
		}
		if failed.refused() {
			return nil, failed
		}

		// The pause also lets a write that timed out at a gateway finish before it is looked for.
		c.spend(r.access, c.now().Sub(began))
		if err := c.pause(ctx, r.access, time.Second<<attempt); errors.Is(err, ErrRateLimited) {
			return nil, failed
		} else if err != nil {
			return nil, err
		}
		if r.landed != nil {
			if landed, err := r.landed(); landed || err != nil {
				return nil, err
			}
		}
		if last {
			return nil, failed
		}
	}
}

func (c *client) send(ctx context.Context, r request) (*gh.Response, error) {
	// A go-github client that has met a rate limit refuses to send until the wall clock passes it. The waiting is
	// ours, so each attempt gets a client that remembers nothing.
	api := gh.NewClient(c.http)
	api.BaseURL = &url.URL{Scheme: c.site.api.Scheme, Host: c.site.api.Host, Path: c.site.api.Path + "/"}
	api.UserAgent = "Fineprint"
	req, err := api.NewRequest(r.method, r.path, r.body)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = r.query.Encode()
	req.Header.Set("Authorization", "Bearer "+c.token)
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	resp, err := api.BareDo(ctx, req)
	if err != nil {
		return resp, err
	}
	defer resp.Body.Close()
	if r.reply == nil {
		return resp, nil
	}
	// Do would take an empty body for an empty list, and so for proof that a write is still to be made.
	return resp, json.NewDecoder(resp.Body).Decode(r.reply)
}

// pages hands each page of a list to visit, until that returns false.
func pages[T any](ctx context.Context, c *client, a access, path string, query url.Values, visit func([]T) bool) error {
	if query == nil {
		query = url.Values{}
	}
	if c.site.gitea {
		query.Set("limit", "50")
	} else {
		query.Set("per_page", "100")
	}
	for page, seen := 1, 0; ; page++ {
		query.Set("page", strconv.Itoa(page))
		var items []T
		resp, err := c.exchange(ctx, request{access: a, method: http.MethodGet, path: path, query: query, reply: &items})
		if err != nil {
			return err
		}
		seen += len(items)
		// Some of Gitea's lists have a total in place of a link to the next page.
		total, _ := strconv.Atoi(resp.Header.Get("X-Total-Count"))
		if len(items) == 0 || !visit(items) || resp.NextPage == 0 && seen >= total {
			return nil
		}
	}
}

// list returns every item of a list.
func list[T any](ctx context.Context, c *client, a access, path string, query url.Values) ([]T, error) {
	var all []T
	err := pages(ctx, c, a, path, query, func(items []T) bool {
		all = append(all, items...)
		return true
	})
	return all, err
}
