package github_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/forge/github"
	"fineprint.example/fineprint/internal/record"
)

// hosts answers in place of the network, and notes each request that carries a token.
type hosts struct {
	authorized []string
	probes     int
}

func (h *hosts) RoundTrip(r *http.Request) (*http.Response, error) {
	status, body, header := http.StatusOK, "[]", http.Header{}
	if r.Header.Get("Authorization") != "" {
		h.authorized = append(h.authorized, strings.Split(r.URL.String(), "?")[0])
	} else {
		h.probes++
		switch r.URL.Hostname() {
		case "gitea.example":
			body = `{"version": "1.25.5"}`
		case "shut.example":
			status, body = http.StatusForbidden, `{"message": "Only signed in user is allowed to call APIs."}`
		case "enterprise.example":
			status, body = http.StatusNotFound, "<html>"
			header.Set("X-GitHub-Request-Id", "1")
		case "down.example":
			return nil, errors.New("connection refused")
		default:
			status, body = http.StatusNotFound, `{"message": "404 Not Found"}`
		}
	}
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
}

func TestFind(t *testing.T) {
	const dotCom, dotComAPI = "https://github.com/acme/archive", "https://api.github.com"
	type env = map[string]string
	for _, test := range []struct {
		origin   string
		env      env
		web, api string // empty for no forge
		probed   bool
		fails    string
	}{
		{origin: dotCom + ".git", web: dotCom, api: dotComAPI},
		{origin: "https://editor:hunter2@WWW.GitHub.com:443/acme/archive/", web: dotCom, api: dotComAPI},
		{origin: "git@github.com:acme/archive.git", web: dotCom, api: dotComAPI},
		{origin: "ssh://git@ssh.github.com:443/acme/archive.git", web: dotCom, api: dotComAPI},
		{origin: dotCom, env: env{"GITHUB_API_URL": dotComAPI + "/", "GITHUB_REPOSITORY": "acme/website"}, web: dotCom, api: dotComAPI},
		{origin: "acme@acme.ghe.com:acme/archive.git", web: "https://acme.ghe.com/acme/archive", api: "https://api.acme.ghe.com"},
		{origin: "https://gitea.example/git/acme/archive.git", probed: true, web: "https://gitea.example/git/acme/archive", api: "https://gitea.example/git/api/v1"},
		{origin: "ssh://git@shut.example:2222/acme/archive", probed: true, web: "https://shut.example/acme/archive", api: "https://shut.example/api/v1"},
		{origin: "git@enterprise.example:acme/archive", probed: true, web: "https://enterprise.example/acme/archive", api: "https://enterprise.example/api/v3"},
		{origin: "git@down.example:acme/archive", env: env{"GITHUB_API_URL": "https://down.example:3000/git/api/v1"}, web: "https://down.example:3000/git/acme/archive", api: "https://down.example:3000/git/api/v1"},
		{origin: "https://down.example/acme/archive", env: env{"GITHUB_API_URL": "https://inner.example/api/v3", "GITHUB_SERVER_URL": "https://down.example"}, web: "https://down.example/acme/archive", api: "https://inner.example/api/v3"},

		{origin: dotCom, env: env{"GITHUB_TOKEN": " \n"}},
		{origin: ""}, {origin: "/srv/acme/archive.git"}, {origin: "../acme/a:b/c"}, {origin: `C:/acme/archive`},
		{origin: "file:///srv/acme/archive.git"}, {origin: "https://gitea.example/archive.git"},

		{origin: "https://editor:hunter2@gitea.example/acme/archive", env: env{"GITHUB_API_URL": dotComAPI, "GITHUB_SERVER_URL": "https://github.com"}, fails: "origin is on gitea.example"},
		{origin: "https://gitea.example:8443/acme/archive", env: env{"GITHUB_API_URL": "https://gitea.example/api/v1"}, fails: "origin is on gitea.example:8443"},
		{origin: "https://gitea.example/acme/archive", env: env{"GITHUB_TOKEN": "ghp_secret"}, probed: true, fails: "one of GitHub's"},
		{origin: "https://editor:hunter2@other.example/acme/archive", probed: true, fails: "neither"},
		{origin: "https://editor:hunter2@down.example/acme/archive", probed: true, fails: "GITHUB_API_URL"},
		{origin: "http://gitea.example/acme/archive", fails: "plain http"},
		{origin: dotCom, env: env{"GITHUB_API_URL": "api.github.com"}, fails: "no web address"},
	} {
		t.Run(test.origin, func(t *testing.T) {
			variables := env{"GITHUB_TOKEN": "secret\n"}
			maps.Copy(variables, test.env)
			network := &hosts{}
			f, err := github.Find(t.Context(), github.Options{
				Origin: test.origin, Getenv: getenv(variables), HTTP: &http.Client{Transport: network},
			})
			equal(t, "probed once", network.probes == 1, test.probed)
			equal(t, "requests with the token", network.authorized, nil)
			if test.fails != "" {
				says(t, err, test.fails)
				equal(t, "the error holds the password", strings.Contains(fmt.Sprint(err), "hunter2"), false)
				return
			}
			check(t, err)
			if test.web == "" {
				equal(t, "forge", f, nil)
				return
			}
			equal(t, "links", f.Links(), record.Links{Repository: test.web, Gitea: strings.HasSuffix(test.api, "v1")})
			_, err = f.Changed(t.Context(), ever)
			check(t, err)
			equal(t, "request", network.authorized, []string{test.api + "/repos/acme/archive/pulls"})
		})
	}
}

func TestTheProbeKnowsBothForges(t *testing.T) {
	onBoth(t, func(t *testing.T, a *archive) {
		want := a.Links()
		a.options.Getenv = getenv(map[string]string{"GITHUB_TOKEN": a.editor.Env()["GITHUB_TOKEN"]})
		a.nextRun()
		equal(t, "links", a.Links(), want)
		equal(t, "repository", want.Repository+".git", a.editor.CloneURL())
		a.changed(ever)
	})
}

func TestGitToken(t *testing.T) {
	for _, test := range []struct {
		origin, api, token string
		given              bool
	}{
		{"https://github.com/acme/archive", "", "ghs_1", true},
		{"https://github.com/acme/archive", "https://api.github.com", "ghs_1", true},
		{"https://enterprise.example/acme/archive", "https://enterprise.example/api/v3", "ghp_1", true},
		{"https://gitea.example/acme/archive", "", "0123abcd", true},
		{"http://127.0.0.1:3000/acme/archive", "http://127.0.0.1:3000/api/v1", "0123abcd", true},
		{"http://[::1]:3000/acme/archive", "", "0123abcd", true},
		{"https://other.example/acme/archive", "", "github_pat_1", false},
		{"https://other.example/acme/archive", "https://api.github.com", "ghs_1", false},
		{"https://github.com.other.example/acme/archive", "", "ghs_1", false},
		{"https://github.com/acme/archive", "https://gitea.example/api/v1", "0123abcd", false},
		{"http://127.0.0.1:3001/acme/archive", "http://127.0.0.1:3000/api/v1", "0123abcd", false},
		{"http://github.com/acme/archive", "", "ghs_1", false},
		{"git@github.com:acme/archive", "", "ghs_1", false},
		{"/srv/acme/archive", "", "ghs_1", false},
	} {
		got := github.GitToken(test.origin, getenv(map[string]string{"GITHUB_TOKEN": test.token, "GITHUB_API_URL": test.api}))
		if got != test.token && test.given || got != "" && !test.given {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
