package read

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/archive/evidence"
)

func frame(address string) string {
	return `<iframe src="` + address + `" width="900" height="600"></iframe>`
}

func TestAFrameIsReadThoughItsPageStandsStill(t *testing.T) {
	w := newWatcher(t, "allow_hosts = ['legal.example']")
	w.html("/d/", frame("/fees")+frame("http://legal.example/terms")+frame("http://films.example/1")+frame("/film")+frame("/d/#top"))
	w.serve("/fees", "text/html", "<p>Fee 3</p>"+frame("http://files.partner.example/rates"))
	w.serve("files.partner.example/rates", "text/plain", "Rate 1")
	w.serve("legal.example/terms", "text/html", "<p>Term 12</p>")
	w.serve("/film", "video/mp4", "frames")
	w.want("changed baseline")
	w.holds(w.text(), "Fee 3\nRate 1\nTerm 12\n", "films.example/1", "partner.example/film")
	w.holds(w.kept("", "http://files.partner.example/rates"), "Rate 1")
	w.wantRequests("films.example/1", 0)
	w.wantRequests("/d/", 1)

	w.want("unchanged")
	w.serve("files.partner.example/rates", "text/plain", "Rate 2")
	w.want("changed change")
}

func TestAFrameThatFailsIsAFailedRead(t *testing.T) {
	for name, c := range map[string]struct {
		outcome, keys string
		damage        func(*watcher)
	}{
		"gone":      {"unreadable error_page", "", func(w *watcher) { w.status("/fees", http.StatusNotFound) }},
		"down":      {"error http_status", "", func(w *watcher) { w.status("/fees", http.StatusBadGateway) }},
		"forbidden": {"unreadable robots_forbids", "", func(w *watcher) { w.serve("/robots.txt", "text/plain", "User-agent: *\nDisallow: /fees") }},
		"private":   {"error address_refused", "", func(w *watcher) { w.serve("/fees", "text/html", frame("http://lan.partner.example/")) }},
		"led away": {"error redirect_refused", "", func(w *watcher) {
			w.handle("/fees", http.RedirectHandler("http://other.example/", http.StatusFound).ServeHTTP)
		}},
		"too deep": {"unreadable too_complex", "", func(w *watcher) {
			w.handle("/fees", func(out http.ResponseWriter, r *http.Request) {
				fmt.Fprint(out, "<!doctype html>", frame("/fees?x"+r.URL.RawQuery))
			})
		}},
		"too many": {"unreadable too_complex", "", func(w *watcher) {
			all := ""
			for n := range maxFrames + 1 {
				all += frame(fmt.Sprint("/fees?", n))
			}
			w.html("/d/", all)
		}},
		"too large": {"unreadable too_large", "max_bytes = 4096", func(w *watcher) {
			w.serve("/fees", "text/plain", strings.Repeat("Fee 3. ", 300))
			w.html("/d/", frame("/fees")+frame("/fees"))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWatcher(t, c.keys)
			w.html("/d/", frame("/fees"))
			w.serve("/fees", "text/html", "<p>Fee 3</p>")
			w.want("changed baseline")
			c.damage(w)
			w.holds(w.want(c.outcome).Failure.Message(), "frame", leaveFramesOut)
			w.wantRequests("lan.partner.example/", 0)
		})
	}
}

func TestAFrameThatComesBackEmptyTakesTwoReads(t *testing.T) {
	w := newWatcher(t, "")
	w.html("/d/", frame("/fees?v=1"))
	w.serve("/fees", "text/html", "<p>Fee 3</p>")
	w.want("changed baseline")
	w.serve("/fees", "text/html", "<!doctype html><div id=root></div><script src=/app.js></script>")
	w.holds(w.want("unreadable collapsed").Collapse.Detail, "frame http://partner.example/fees")
	w.want("changed change")
	w.html("/d/", "<p>Rate 1</p>"+frame("/fees?v=1"))
	w.want("changed change")
}

func TestFollow(t *testing.T) {
	w := newWatcher(t, "follow = 'service LEVEL'")
	link := func(address string) {
		w.html("/d/", `<p><a href="#sla">Service level</a> <a href="/other">Brochure</a> <a href="`+address+`">Service level agreement</a></p>`)
	}
	link("/sla-v1")
	w.serve("/sla-v1", "text/plain", "Uptime 99.9%")
	w.want("changed baseline")
	w.holds(w.text(), "Uptime 99.9%", "!Brochure")
	w.holds(w.kept("", "")+w.kept("", evidence.Followed), "Brochure", "Uptime")

	w.serve("/sla-v1", "text/plain", "Uptime 99.5%")
	w.want("changed change")
	link("http://files.partner.example/sla-v2")
	w.holds(w.want("unreadable error_page").Failure.Detail, "linked document http://files.partner.example/sla-v2", "404")
	w.serve("files.partner.example/sla-v2", "text/plain", "Uptime 99.5%")
	w.want("unchanged")

	link("http://cdn.example/sla-v3")
	w.holds(w.want("error redirect_refused").Failure.Message(), "list cdn.example in allow_hosts")
	w.html("/d/", "<p>Ask us for our documents.</p>")
	w.want("unreadable link_missing")
	w.html("/d/", `<p><a href="/files/Service%20Level.txt">Download</a></p>`)
	w.serve("/files/Service Level.txt", "text/plain", "Uptime 99.5%")
	w.want("unchanged")
	w.status("/d/", http.StatusForbidden)
	w.want("error access_denied")
}
