package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"fineprint.example/fineprint/internal/origin"
)

// remote is a repository as its Git address names it.
type remote struct {
	web         *url.URL // what comes before owner and name, without credentials; a guess for ssh
	owner, name string
	ssh         bool
}

// parseRemote reports false for an address that no forge has, such as a folder.
func parseRemote(address string) (remote, bool) {
	u, err := origin.Parse(address)
	if err != nil || len(u.Hostname()) < 2 { // one letter is a drive
		return remote{}, false
	}
	parts := strings.FieldsFunc(u.Path, func(r rune) bool { return r == '/' })
	n := len(parts) - 2
	if n < 0 {
		return remote{}, false
	}
	r := remote{owner: parts[n], name: strings.TrimSuffix(parts[n+1], ".git")}
	switch u.Scheme {
	case "https", "http":
		r.web = &url.URL{Scheme: u.Scheme, Host: hostOf(u), Path: "/" + strings.Join(parts[:n], "/")}
	case "ssh":
		r.ssh = true
		r.web = &url.URL{Scheme: "https", Host: strings.TrimSuffix(hostOf(u), ":"+u.Port()), Path: "/"}
	default:
		return remote{}, false
	}
	if r.web.Host == "www.github.com" || r.web.Host == "ssh.github.com" {
		r.web.Host = "github.com"
	}
	return r, true
}

// on reports whether the repository is on the host of a web address. The port of ssh says nothing about the web's.
func (r remote) on(web *url.URL) bool {
	if r.ssh {
		return strings.EqualFold(r.web.Hostname(), web.Hostname())
	}
	return r.web.Host == hostOf(web)
}

// site is where a forge keeps its pages and its API.
type site struct {
	web, api *url.URL
	gitea    bool
}

const (
	giteaAPI      = "/api/v1"
	enterpriseAPI = "/api/v3"
)

// configuredSite returns the origin's site without asking anyone. Where it is not known, only its host is right.
func configuredSite(repository remote, getenv func(string) string) (s site, known bool, err error) {
	address := strings.TrimSpace(getenv("GITHUB_API_URL"))
	if address == "" {
		if hostedByGitHub(repository.web.Host) {
			return siteOf(&url.URL{Scheme: "https", Host: "api." + repository.web.Host}), true, nil
		}
		return site{web: repository.web, api: repository.web}, false, nil
	}
	api, ok := parseWeb(address)
	if !ok {
		return site{}, false, errors.New("GITHUB_API_URL is no web address: write it as https://HOST/api/v3 for " +
			"GitHub Enterprise, or https://HOST/api/v1 for Gitea")
	}
	s = siteOf(api)
	if repository.on(s.web) {
		return s, true, nil
	}
	// A runner may reach the API under another name than the pages.
	if server, ok := parseWeb(getenv("GITHUB_SERVER_URL")); ok && repository.on(server) && !hostedByGitHub(s.web.Host) {
		s.web = server
		return s, true, nil
	}
	return site{}, false, fmt.Errorf("the archive's origin is on %s, but GITHUB_API_URL is on %s: set it and "+
		"GITHUB_TOKEN for the archive's forge, or unset the token to run without one", repository.web.Host, api.Host)
}

func siteOf(api *url.URL) site {
	web := *api
	if host, ok := strings.CutPrefix(api.Host, "api."); ok && api.Path == "" {
		web.Host = host
	}
	web.Path = strings.TrimSuffix(strings.TrimSuffix(api.Path, giteaAPI), enterpriseAPI)
	return site{web: &web, api: api, gitea: strings.HasSuffix(api.Path, giteaAPI)}
}

// probe asks for Gitea's version. Gitea gives it or demands a sign-in; GitHub Enterprise puts its request id on
// whatever it answers. A host that does neither never sees the token.
func probe(ctx context.Context, client *http.Client, repository remote) (site, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, repository.web.JoinPath(giteaAPI, "version").String(), nil)
	if err != nil {
		return site{}, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return site{}, fmt.Errorf("cannot tell which forge %s is (GITHUB_API_URL would say): %w", repository.web.Host, err)
	}
	defer resp.Body.Close()
	if resp.Header.Get("X-GitHub-Request-Id") != "" {
		return siteOf(repository.web.JoinPath(enterpriseAPI)), nil
	}
	var reply struct{ Version, Message string }
	err = json.NewDecoder(io.LimitReader(resp.Body, 1<<16)).Decode(&reply)
	if err == nil && (reply.Version != "" || resp.StatusCode == http.StatusForbidden && reply.Message != "") {
		return siteOf(repository.web.JoinPath(giteaAPI)), nil
	}
	return site{}, fmt.Errorf("%s answers neither as Gitea nor as GitHub Enterprise (status %d): set GITHUB_API_URL, "+
		"or unset GITHUB_TOKEN to run without a forge", repository.web.Host, resp.StatusCode)
}

func parseWeb(address string) (*url.URL, bool) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, false
	}
	return &url.URL{Scheme: u.Scheme, Host: hostOf(u), Path: strings.TrimRight(u.Path, "/")}, true
}

// hostOf returns host and port in the one spelling that can be compared.
func hostOf(u *url.URL) string {
	usual := ":443"
	if u.Scheme == "http" {
		usual = ":80"
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), usual)
}

func hostedByGitHub(host string) bool {
	return host == "github.com" || strings.HasSuffix(host, ".ghe.com")
}

// private reports whether nobody on the way can read what is sent to u.
func private(u *url.URL) bool {
	addr, err := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Hostname() == "localhost" || err == nil && addr.IsLoopback()
}
