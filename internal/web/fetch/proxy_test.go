package fetch_test

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/rig/tinyproxy"
	"fineprint.example/fineprint/internal/web/fetch"
	"fineprint.example/fineprint/internal/web/guard"
)

func TestEveryRequestGoesThroughTheProxy(t *testing.T) {
	handler := http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprint(out, "ok", r.Header.Get("Proxy-Authorization"))
	})
	plain, secure, closed := httptest.NewServer(handler), httptest.NewTLSServer(handler), httptest.NewTLSServer(handler)
	defer plain.Close()
	defer secure.Close()
	defer closed.Close()
	_, port, _ := net.SplitHostPort(secure.Listener.Addr().String())
	proxy, roots := tinyproxy.Start(t, port), x509.NewCertPool()
	roots.AddCert(secure.Certificate())
	behind := func(address string) *web {
		client := fetch.New(fetch.Options{RootCAs: roots, Guard: &guard.Guard{
			Proxy:   address,
			Resolve: func(context.Context, string) ([]netip.Addr, error) { return nil, &net.DNSError{IsNotFound: true} },
			Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
				if address != proxy.Host {
					t.Errorf("%s was dialed", address)
					return nil, errors.New("no route")
				}
				return new(net.Dialer).DialContext(ctx, network, address)
			},
		}})
		t.Cleanup(client.Close)
		return &web{client: client}
	}

	w := behind(proxy.URL())
	unresolved := strings.Replace(plain.URL, "127.0.0.1", "localhost", 1)
	w.wantBody(t, request(secure.URL+"/terms", allowPrivate), "ok")
	w.wantBody(t, request(unresolved+"/terms", allowPrivate, allowHTTP), "ok")
	want := []string{"CONNECT 127.0.0.1:" + port, "GET " + unresolved + "/robots.txt", "GET " + unresolved + "/terms"}
	if got := proxy.Requests(t); !slices.Equal(got, want) {
		t.Errorf("the proxy got %q, want %q", got, want)
	}
	w.wantFailure(t, request(closed.URL, allowPrivate), record.ReasonProxy, "403")
	behind("http://"+tinyproxy.User+":wrong-word@"+proxy.Host).wantFailure(t, request(secure.URL, allowPrivate), record.ReasonProxy, "user name or password")

	for address, words := range map[string]string{
		proxy.Host: "user name or password",
		"socks5://watcher:wrong-word@" + proxy.Host: guard.ProxyVariable,
		"http://watcher:1/wrong-word@" + proxy.Host: guard.ProxyVariable,
	} {
		for _, target := range []string{secure.URL, plain.URL} {
			failure := behind(address).wantFailure(t, request(target, allowPrivate, allowHTTP), record.ReasonProxy, words)
			if strings.Contains(failure.Message(), "wrong-word") {
				t.Errorf("the password is in %q", failure.Message())
			}
		}
	}
}

func TestTheGuardHoldsBehindAProxy(t *testing.T) {
	client := fetch.New(fetch.Options{Guard: &guard.Guard{
		Proxy: "10.0.0.9:3128",
		Resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
			if host == "lan.example.com" {
				return []netip.Addr{netip.MustParseAddr("10.0.0.1")}, nil
			}
			return nil, &net.DNSError{IsNotFound: true}
		},
		Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("no route") },
	}})
	defer client.Close()
	w := &web{client: client}
	for _, scheme := range []string{"https://", "http://"} {
		for _, host := range []string{"lan.example.com", "10.0.0.1", "wiki", "wiki.internal", "LOCALHOST."} {
			w.wantFailure(t, request(scheme+host, allowHTTP), record.ReasonAddressRefused, "allow_private")
		}
		for _, host := range []string{"169.254.169.254", "metadata.google.internal", "2852039166", "0xa9.0xfe.0xa9fe"} {
			w.wantFailure(t, request(scheme+host, allowHTTP, allowPrivate), record.ReasonAddressRefused, "No setting")
		}
		w.wantFailure(t, request(scheme+"example.com", allowHTTP), record.ReasonProxy, "no connection to the proxy 10.0.0.9:3128")
	}
}

func TestAProxyThatNeverAnswersEndsWithTheTimeout(t *testing.T) {
	silent := httptest.NewServer(http.HandlerFunc(hang))
	defer silent.Close()
	client := fetch.New(fetch.Options{Guard: &guard.Guard{Proxy: silent.URL}})
	defer client.Close()
	w := &web{client: client}
	w.wantFailure(t, request("https://"+silent.Listener.Addr().String(), allowPrivate, ignoreRobots, timeout(200*time.Millisecond)), record.ReasonTimeout, "200ms")
}
