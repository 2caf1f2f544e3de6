package fetch_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/web/fetch"
)

func TestWhatIsSent(t *testing.T) {
	w := newWeb(t)
	w.HandleFunc("/terms", func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(out, "%s|%s|%s|%s", r.Proto, r.UserAgent(), r.Header.Get("Accept-Language"), r.URL.RawQuery)
	})
	address := home + "/terms?q=größe 2#part"
	if resp := w.wantBody(t, request(address), "HTTP/2.0|Fineprint/1.2||q=gr%C3%B6%C3%9Fe%202"); resp.URL != address {
		t.Errorf("URL = %q", resp.URL)
	}
	w.wantBody(t, request(home+"/terms?sig=%7e", func(r *fetch.Request) {
		r.Settings.UserAgent, r.Settings.Language = "Acme", "de"
	}), "HTTP/2.0|Acme|de|sig=%7e")
}

func TestEveryFinalStatusIsAReply(t *testing.T) {
	w := newWeb(t)
	w.HandleFunc("/status/{code}", func(out http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		http.Error(out, "words", code)
	})
	for _, code := range []int{200, 300, 302, 403, 404, 429, 503} {
		if resp := w.wantBody(t, request(fmt.Sprint(home, "/status/", code)), "words\n"); resp.Status != code {
			t.Errorf("status %d, want %d", resp.Status, code)
		}
	}
	w.wantFailure(t, request(home+"/status/304"), record.ReasonHTTPStatus, "304")
}

func TestRefusedAddressesAreNeverAsked(t *testing.T) {
	w := newWeb(t)
	for address, words := range map[string]string{
		"http://example.com/":                "allow_http",
		"https://example.com:8443/":          "allow_port",
		"https://lan.example.com/":           "allow_private",
		"https://editor:secret@example.com/": "password",
		"https://editor:secret@exa mple/":    "not a valid URL",
	} {
		if failure := w.wantFailure(t, request(address), record.ReasonAddressRefused, words); strings.Contains(failure.Message(), "secret") {
			t.Errorf("the password is in %q", failure.Message())
		}
	}
	w.wantAsked(t)
}

func TestAnOpenGuardServesOnlyItsOwnSource(t *testing.T) {
	w := newWeb(t)
	w.text("/terms", "ok")
	w.wantBody(t, request("https://lan.example.com/terms", allowPrivate), "ok")
	w.wantBody(t, request("https://other.example/terms", func(r *fetch.Request) { r.Settings.InsecureTLS = true }), "ok")
	for _, options := range [][]option{nil, {ignoreRobots}} {
		w.wantFailure(t, request("https://lan.example.com/terms", options...), record.ReasonAddressRefused, "allow_private")
		w.wantFailure(t, request("https://other.example/terms", options...), record.ReasonTLS, "another name")
	}
	w.wantAsked(t, "lan.example.com/robots.txt", "lan.example.com/terms", "other.example/robots.txt", "other.example/terms")
}

func TestAHostThatCannotBeReachedIsNamedAsThat(t *testing.T) {
	w := newWeb(t)
	w.wantFailure(t, request("https://unknown.example/"), record.ReasonDNS, "unknown.example")
	w.wantFailure(t, request("https://example.com:80/", allowPrivate), record.ReasonTLS, "No encrypted connection")

	server := httptest.NewTLSServer(http.NotFoundHandler())
	w.client = fetch.New(fetch.Options{})
	w.wantFailure(t, request(server.URL, allowPrivate), record.ReasonTLS, "authority")
	server.Close()
	w.client = fetch.New(fetch.Options{})
	w.wantFailure(t, request(server.URL, allowPrivate), record.ReasonNetwork, "no connection")
}

func TestRedirects(t *testing.T) {
	w := newWeb(t)
	w.text("/hop/0", "ok")
	for n := 1; n <= 6; n++ {
		w.redirect(fmt.Sprint("/hop/", n), strconv.Itoa(n-1))
	}
	w.HandleFunc("/to", func(out http.ResponseWriter, r *http.Request) {
		out.Header().Set("Location", r.FormValue("u"))
		out.WriteHeader(http.StatusMovedPermanently)
	})
	to := func(target string, options ...option) fetch.Request {
		return request(home+"/to?u="+url.QueryEscape(target), options...)
	}
	allowHosts := func(r *fetch.Request) { r.Settings.AllowHosts = []string{"www.example.com", "lan.example.com"} }

	if resp := w.wantBody(t, request(home+"/hop/5#fees"), "ok"); resp.URL != home+"/hop/0#fees" {
		t.Errorf("URL = %q", resp.URL)
	}
	w.wantFailure(t, request(home+"/hop/6"), record.ReasonTooManyRedirects, "5")
	w.wantBody(t, to("https://EXAMPLE.com:443/hop/0"), "ok")
	w.wantBody(t, to("https://www.example.com/hop/0", allowHosts), "ok")
	w.wantFailure(t, to("https://www.example.com/hop/0"), record.ReasonRedirectRefused, "https://www.example.com/hop/0")
	w.wantFailure(t, to("http://example.com/hop/0"), record.ReasonRedirectRefused, "allow_http")
	w.wantFailure(t, to("https://example.com:8443/hop/0"), record.ReasonRedirectRefused, "allow_port")
	w.wantFailure(t, to("https://a:b@example.com/hop/0"), record.ReasonRedirectRefused, "password")
	w.wantFailure(t, to("https://exa mple.com/"), record.ReasonRedirectRefused, "not a valid URL")
	w.wantFailure(t, to("https://lan.example.com/hop/0", allowHosts), record.ReasonAddressRefused, "allow_private")
}

func TestWithinDomain(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"partner.example", "www.partner.example"}:   true,
		{"bücher.example", "xn--bcher-kva.example."}: true,
		{"shop.partner.co.uk", "partner.co.uk"}:      true,
		{"partner.example", "otherpartner.example"}:  false,
		{"partner.co.uk", "other.co.uk"}:             false,
		{"partner.github.io", "other.github.io"}:     false,
		{"192.0.2.1", "198.51.2.1"}:                  false,
	} {
		r := fetch.Request{URL: "https://" + pair[0], WithinDomain: true}
		if got := r.Reaches(&url.URL{Scheme: "https", Host: pair[1]}); got != want {
			t.Errorf("%v: got %v", pair, got)
		}
	}
}

func TestCookiesLiveForOneRead(t *testing.T) {
	w := newWeb(t)
	w.HandleFunc("/terms", func(out http.ResponseWriter, r *http.Request) {
		http.SetCookie(out, &http.Cookie{Name: "visit", Value: "1"})
		if len(r.Cookies()) == 0 {
			http.Redirect(out, r, "/terms", http.StatusFound)
			return
		}
		fmt.Fprint(out, "ok")
	})
	for range 2 {
		if resp := w.wantBody(t, request(home+"/terms"), "ok"); resp.Header.Get("Set-Cookie") != "" {
			t.Error("the reply kept a cookie")
		}
	}
	w.wantAsked(t, "/robots.txt", "/terms", "/terms", "/terms", "/terms")
}

func TestConditionalRequests(t *testing.T) {
	w := newWeb(t)
	modified := time.Date(2020, 5, 1, 0, 0, 0, 0, time.UTC)
	serve := func(path, etag string, at time.Time) {
		w.HandleFunc(path, func(out http.ResponseWriter, r *http.Request) {
			if etag != "" {
				out.Header().Set("ETag", etag)
			}
			http.ServeContent(out, r, "", at, strings.NewReader(path))
		})
	}
	serve("/tagged", `"a"`, modified)
	serve("/dated", "", modified)
	serve("/older", "", modified.Add(-time.Hour))
	serve("/recent", "", time.Now().Add(time.Hour))
	w.redirect("/moved", "/dated")

	for path, status := range map[string]int{"/tagged": 304, "/dated": 304, "/moved": 200, "/recent": 200} {
		r := request(home + path)
		first, _ := w.client.Get(t.Context(), r)
		r.ETag, r.LastModified = fetch.Validators(r.URL, first)
		if second, failure := w.client.Get(t.Context(), r); failure != nil || second.Status != status || (r.LastModified != "") != (status == 304) {
			t.Errorf("%s: got %+v, %+v under %q; want %d", path, second, failure, r.LastModified, status)
		}
	}
	since := func(r *fetch.Request) { r.LastModified = modified.Format(http.TimeFormat) }
	t.Run("a page replaced by an older file", func(t *testing.T) { w.wantBody(t, request(home+"/older", since), "/older") })
	t.Run("a page that began to redirect", func(t *testing.T) { w.wantBody(t, request(home+"/moved", since), "/dated") })
}
