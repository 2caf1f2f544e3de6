package fetch_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/web/fetch"
)

const forbidPrivate = "User-agent: *\nDisallow: /private\n"

func TestRobotsGovernPagesAndRedirectTargets(t *testing.T) {
	w := newWeb(t)
	w.text("/robots.txt", "User-agent: Fineprint\nDisallow: /private\n")
	w.text("/private", "ok")
	w.redirect("/moved", "/private")
	renamed := func(r *fetch.Request) { r.Settings.UserAgent = "Acme" }
	w.wantFailure(t, request(home+"/private", renamed), record.ReasonRobotsForbids, "/private")
	w.wantFailure(t, request(home+"/moved", renamed), record.ReasonRobotsForbids, "/private")
	w.wantAsked(t, "/robots.txt", "/moved")
	w.wantBody(t, request(home+"/private", ignoreRobots), "ok")
}

func TestRobotsAreAskedForOnce(t *testing.T) {
	w := newWeb(t)
	w.text("/robots.txt", forbidPrivate)
	var readers sync.WaitGroup
	for range 20 {
		readers.Go(func() { w.wantFailure(t, request(home+"/private"), record.ReasonRobotsForbids, "") })
	}
	readers.Wait()
	w.wantAsked(t, "/robots.txt")
}

func TestTheStatusOfRobots(t *testing.T) {
	for status, allows := range map[int]bool{204: true, 401: true, 403: true, 404: true, 429: false, 500: false, 503: false} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			w := newWeb(t)
			w.text("/private", "ok")
			w.HandleFunc("/robots.txt", func(out http.ResponseWriter, _ *http.Request) {
				out.Header().Set("Retry-After", "7200")
				http.Error(out, forbidPrivate, status)
			})
			if allows {
				w.wantBody(t, request(home+"/private"), "ok")
				return
			}
			for range 2 {
				if failure := w.wantFailure(t, request(home+"/private"), record.ReasonRobotsUnreachable, fmt.Sprint(status)); failure.RetryAfter != 2*time.Hour {
					t.Errorf("RetryAfter = %s", failure.RetryAfter)
				}
			}
			w.wantAsked(t, "/robots.txt")
		})
	}
}

func TestRobotsThatNeverAnswer(t *testing.T) {
	w := newWeb(t)
	w.HandleFunc("/robots.txt", hang)
	w.wantFailure(t, request("http://example.com/terms", allowHTTP, timeout(300*time.Millisecond)), record.ReasonRobotsUnreachable, "300ms")
}

func TestHugeRobotsCountAsFarAsTheLimit(t *testing.T) {
	w := newWeb(t)
	w.text("/robots.txt", forbidPrivate+strings.Repeat("# filler\n", 300_000)+"Disallow: /\n")
	w.text("/terms", "ok")
	w.wantFailure(t, request(home+"/private"), record.ReasonRobotsForbids, "")
	w.wantBody(t, request(home+"/terms"), "ok")
}

func TestRedirectsOfRobots(t *testing.T) {
	w := newWeb(t)
	w.text("/private", "ok")
	w.text("/rules", forbidPrivate)
	w.redirect("moved.example.com/robots.txt", "https://www.example.com/rules")
	w.redirect("inward.example.com/robots.txt", "https://lan.example.com/rules")
	w.redirect("loop.example.com/robots.txt", "/robots.txt")
	w.wantFailure(t, request("https://inward.example.com/private", allowPrivate), record.ReasonRobotsUnreachable, "not a public address")
	w.wantAsked(t, "inward.example.com/robots.txt")
	w.wantFailure(t, request("https://moved.example.com/private"), record.ReasonRobotsForbids, "")
	w.wantBody(t, request("https://loop.example.com/private"), "ok")
}

func TestRobotsMayRedirectToPlainHTTP(t *testing.T) {
	w := newWeb(t)
	w.text("/terms", "ok")
	w.text("/rules", forbidPrivate)
	w.redirect("/robots.txt", "http://example.com/rules")
	w.wantBody(t, request(home+"/terms"), "ok")
	w.wantFailure(t, request(home+"/private"), record.ReasonRobotsForbids, "")
}

func TestOneSourcesBudgetDoesNotDecideRobotsForOthers(t *testing.T) {
	w := newWeb(t)
	w.text("/terms", "ok")
	budget, spend := context.WithCancel(t.Context())
	var asked atomic.Bool
	w.HandleFunc("/robots.txt", func(out http.ResponseWriter, r *http.Request) {
		if !asked.Swap(true) {
			spend()
			hang(out, r)
		}
		fmt.Fprint(out, forbidPrivate)
	})
	wantDeferred(budget, t, w, request(home+"/terms"))
	w.wantBody(t, request(home+"/terms"), "ok")
}
