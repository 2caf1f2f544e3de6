package fetch_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/web/fetch"
)

func timeout(d time.Duration) option { return func(r *fetch.Request) { r.Settings.Timeout = d } }
func delay(d time.Duration) option   { return func(r *fetch.Request) { r.Settings.Delay = d } }

func wantDeferred(ctx context.Context, t *testing.T, w *web, r fetch.Request) {
	t.Helper()
	if _, failure := w.client.Get(ctx, r); failure == nil || failure.Reason != record.ReasonBudget {
		t.Errorf("%s: got %+v, want it deferred", r.URL, failure)
	}
}

func TestAHostGetsTwoRequestsAndThenTheDelay(t *testing.T) {
	const pause = 40 * time.Millisecond
	w := newWeb(t)
	var (
		mu       sync.Mutex
		arrivals []time.Time
		open     atomic.Int32
	)
	w.HandleFunc("/", func(http.ResponseWriter, *http.Request) {
		if open.Add(1) > 2 {
			t.Error("more than two requests at once")
		}
		defer open.Add(-1)
		mu.Lock()
		arrivals = append(arrivals, time.Now())
		mu.Unlock()
		time.Sleep(10 * time.Millisecond)
	})
	var readers sync.WaitGroup
	for n := range 9 {
		origin := []string{home, "http://example.com", "https://EXAMPLE.com"}[n%3]
		readers.Go(func() { w.wantBody(t, request(origin+"/page", delay(pause), allowHTTP), "") })
	}
	readers.Wait()
	for i := 2; i < len(arrivals); i++ {
		if gap := arrivals[i].Sub(arrivals[i-2]); gap < pause {
			t.Errorf("three requests within %s", gap)
		}
	}
}

func TestWaitingCostsTheBudgetAndNotTheTimeout(t *testing.T) {
	w := newWeb(t)
	w.text("/terms", "ok")
	for range 2 {
		w.wantBody(t, request(home+"/terms", ignoreRobots, delay(time.Hour)), "ok")
		w.wantBody(t, request("https://www.example.com/terms", ignoreRobots, delay(1500*time.Millisecond)), "ok")
	}
	w.wantBody(t, request("https://www.example.com/terms", ignoreRobots, timeout(time.Second)), "ok")

	budget, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	wantDeferred(budget, t, w, request(home+"/terms", ignoreRobots))
}

func TestASlowReplyIsATimeoutUnlessTheBudgetEndsFirst(t *testing.T) {
	w := newWeb(t)
	w.HandleFunc("/silent", hang)
	w.HandleFunc("/stalls", func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprint(out, "The fee is")
		out.(http.Flusher).Flush()
		hang(out, r)
	})
	for _, address := range []string{home + "/silent", home + "/stalls", "http://example.com/silent", "http://example.com/stalls"} {
		w.wantFailure(t, request(address, allowHTTP, ignoreRobots, timeout(60*time.Millisecond)), record.ReasonTimeout, "60ms")
		budget, cancel := context.WithTimeout(t.Context(), 60*time.Millisecond)
		wantDeferred(budget, t, w, request(address, allowHTTP, ignoreRobots))
		cancel()
	}
}

// BenchmarkOneHost reads 500 pages of 200 KB. The server's work is part of the figure.
func BenchmarkOneHost(b *testing.B) {
	page := make([]byte, 200_000)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Length", strconv.Itoa(len(page)))
		_, _ = out.Write(page)
	}))
	defer server.Close()
	b.ReportAllocs()
	for b.Loop() {
		getAll(b, fetch.New(fetch.Options{}), 500, func(n int) fetch.Request {
			return request(fmt.Sprint(server.URL, "/", n), allowHTTP, allowPrivate)
		})
	}
}

// BenchmarkManyHosts reads 1,000 pages from 200 hosts that answer in 300 ms, with the default delay.
func BenchmarkManyHosts(b *testing.B) {
	for b.Loop() {
		w := newWeb(b)
		w.HandleFunc("/", func(http.ResponseWriter, *http.Request) { time.Sleep(300 * time.Millisecond) })
		getAll(b, w.client, 1000, func(n int) fetch.Request {
			return request(fmt.Sprintf("https://host%d.example.com/%d", n%200, n), delay(500*time.Millisecond))
		})
	}
}

func getAll(b *testing.B, client *fetch.Client, count int, nth func(int) fetch.Request) {
	defer client.Close()
	var readers sync.WaitGroup
	for n := range count {
		readers.Go(func() {
			if _, failure := client.Get(b.Context(), nth(n)); failure != nil {
				b.Error(failure.Message())
			}
		})
	}
	readers.Wait()
}
