package extract

import (
	"net/http"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
)

func TestStatusesAreNamed(t *testing.T) {
	for status, reason := range map[int]record.Reason{
		401: record.ReasonAccessDenied, 403: record.ReasonAccessDenied, 404: record.ReasonNotFound, 410: record.ReasonNotFound,
		429: record.ReasonRateLimited, 500: record.ReasonHTTPStatus, 302: record.ReasonHTTPStatus, 599: record.ReasonHTTPStatus,
	} {
		resp := reply(typeHTML, "<h1>Sorry</h1>"+filler)
		resp.Status = status
		mustFail(t, resp, Options{}, reason)
	}
}

func TestBotWallsAtAnyStatus(t *testing.T) {
	walls := map[string]*record.Reply{
		"script":    reply(typeHTML, `<title>partner.example</title><script>window._cf_chl_opt={}</script><p>partner.example needs to review your connection.`),
		"title":     reply(typeHTML, "<title>Just a moment...</title>"+filler),
		"heading":   reply(typeHTML, "<h1>Please verify you are a human</h1>"+filler),
		"in French": reply(typeHTML, "<p>Confirmez que vous n'êtes pas un robot.</p>"),
		"frame":     reply(typeHTML, `<iframe src="https://geo.captcha-delivery.com/captcha/"></iframe>`),
		"refresh":   reply(typeHTML, `<meta http-equiv=refresh content="0;/.well-known/sgcaptcha/?r=1">`),
		"header":    {Header: http.Header{"X-Amzn-Waf-Action": {"captcha"}}},
	}
	for name, resp := range walls {
		t.Run(name, func(t *testing.T) {
			for _, resp.Status = range []int{200, 202, 403, 429, 503} {
				mustFail(t, resp, Options{}, record.ReasonBotWall)
			}
		})
	}
}

func TestPagesThatStandIn(t *testing.T) {
	const start = "<!doctype html><html><head><title>Terms</title></head><body>"
	for _, c := range []struct {
		name, page string
		reason     record.Reason
	}{
		{"empty shell", `<div id=root></div><script src=app.js></script>`, record.ReasonScriptShell},
		{"shell with menus", "<nav>" + threeLinks + "</nav><p>Loading…</p><script></script>", record.ReasonScriptShell},
		{"shell that asks", "<h1>Please enable JavaScript</h1>" + filler + "<script></script>", record.ReasonScriptShell},
		{"shell with a spare error", "<div>Something went wrong.</div><script></script>", record.ReasonScriptShell},
		{"shell with leftovers", "<div id=app></div><script></script>" + strings.Repeat("<p>Acme Ltd, 1 Market Street</p>", 12), record.ReasonScriptShell},
		{"wordy notice", "<h1>Maintenance</h1><p>Sorry, please try again later.</p>" + filler + filler, record.ReasonMaintenancePage},
		{"login", "<title>Sign in | Acme</title><form><input type=password></form>" + filler + filler, record.ReasonLoginPage},
		{"login in main", "<main><h1>Anmelden</h1><form><input type=email><input type=password></form>" + filler + "</main>", record.ReasonLoginPage},
		{"login with labels", "<h1>Log in</h1><label>Password <input type=password></label>" + filler, record.ReasonLoginPage},
		{"login by another site", "<h1>Sign in to continue</h1>" + filler, record.ReasonLoginPage},
		{"maintenance", "<h1>We’ll be back soon!</h1>" + filler, record.ReasonMaintenancePage},
		{"maintenance in German", "<title>Wartungsarbeiten – Acme</title>" + filler, record.ReasonMaintenancePage},
		{"not found", "<nav>" + threeLinks + "</nav><main><h1>Oops! Page not found</h1>" + filler + "</main>", record.ReasonErrorPage},
		{"not found in Japanese", "<h1>お探しのページが見つかりません</h1>" + filler, record.ReasonErrorPage},
		{"crash", "<b>Fatal error</b>: Uncaught Error in index.php on line 3", record.ReasonErrorPage},
		{"mishap", "<h1>Something went wrong</h1>" + filler + "<script></script>", record.ReasonErrorPage},
		{"refresh", `<meta http-equiv=Refresh content="0; URL='/new'"><a href=/new>Moved</a>`, record.ReasonRedirectPage},
		{"cut in a tag", filler + filler + `<a href="/x`, record.ReasonCutOff},
		{"cut in a script", filler + "<script>var a", record.ReasonCutOff},
		{"cut in a comment", filler + "<!-- build", record.ReasonCutOff},
		{"cut in a sentence", start + filler + "<p>The fee is", record.ReasonCutOff},
		{"cut between blocks", start + "<div><main>" + filler, record.ReasonCutOff},
		{"nothing", "", record.ReasonTooShort},
	} {
		t.Run(c.name, func(t *testing.T) { mustFail(t, reply(typeHTML, c.page), Options{}, c.reason) })
	}
	mustFail(t, reply("text/plain", "Service Unavailable\n"), Options{}, record.ReasonErrorPage)
	mustFail(t, reply("application/pdf", "<html><h1>404 Not Found</h1></html>"), Options{}, record.ReasonErrorPage)
	mustFail(t, reply(typeHTML, "<p>Loading…</p><script></script>"), Options{Rules: record.Rules{Select: []string{"#t"}}}, record.ReasonScriptShell)
}

func TestRealPagesThatResembleThem(t *testing.T) {
	for name, page := range map[string]string{
		"captcha in a form":     filler + `<form><div class="g-recaptcha h-captcha cf-turnstile"></div></form>`,
		"vendor's beacon":       filler + `<script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>`,
		"long page on walls":    "<title>Just a moment</title><code>_cf_chl_opt</code>" + longTerms,
		"long page on an error": "<h1>404 Not Found</h1>" + longTerms,
		"help on an error":      "<h1>What to do if you see Page not found</h1>" + filler,
		"list of errors":        "<h1>Errors</h1><p>500 means an internal server error.</p>" + filler,
		"maintenance plans":     "<h1>Maintenance</h1><p>Basic 49 € a year</p>" + filler,
		"maintenance terms":     "<h1>Maintenance</h1>" + filler + filler,
		"empty widget":          "<div id=app></div><script></script>" + filler,
		"vendor's script":       `<h1>Imprint</h1><p>Acme Ltd, 1 Market Street</p>` + filler + `<script src=//ct.captcha-delivery.com/tags.js></script>`,
		"vendor's settings":     `<script>window.KPSDK={}</script><div id=px-captcha></div>` + filler,
		"login form first":      "<div><h2>Log in</h2><form><input type=password></form></div><h2>Opening hours</h2>" + filler,
		"login under an h1":     "<title>Imprint</title><h1>Member login</h1><input type=password><h1>Imprint</h1>" + filler,
		"login and no heading":  "<form>Login <input type=password></form>" + filler + filler,
		"login link":            "<h1>Returns</h1>" + filler + "<a href=/in>Sign in to your account</a>",
		"login box":             "<header><input type=password></header><h1>Fees</h1>" + filler,
		"login beside prices":   "<h1>Fees</h1><p>Fee 3 €</p><form><input type=password></form>" + filler,
		"reloading page":        `<meta http-equiv=refresh content=300>` + filler,
		"minified":              "<!doctype html><html lang=en><body><main><p>" + clause + "</main><p>End",
		"unclosed but ended":    "<html><body><div><div>" + filler + "</BODY></HTML><!-- cached",
	} {
		t.Run(name, func(t *testing.T) { mustRead(t, reply(typeHTML, page), Options{}) })
	}
	mustRead(t, reply(typeHTML, "<h1>Scheduled maintenance</h1>"+filler), Options{Anchor: "Scheduled maintenance"})
}
