package browser

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/web/guard"
)

const (
	proxyHost = "127.0.0.1"
	// probeURL is answered by a proxy itself, and by nothing else.
	probeURL = "http://fineprint.invalid/"
)

// proxy is the HTTP proxy of one window. It drops the connection of a request that it cannot carry, since an error
// page of its own could be taken for the server's.
type proxy struct {
	address  string
	guard    *guard.Guard
	settings source.Request
	forward  *httputil.ReverseProxy
	probed   atomic.Bool
	errors   sync.Map // by host name, why the latest connection to it was not made
}

// startProxy returns a proxy that serves until ctx ends.
func startProxy(ctx context.Context, g *guard.Guard, settings source.Request) (*proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", proxyHost+":0")
	if err != nil {
		return nil, err
	}
	silent := log.New(io.Discard, "", 0)
	p := &proxy{address: "http://" + listener.Addr().String(), guard: g, settings: settings}
	transport := g.PlainTransport(settings)
	p.forward = &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      silent,
		ErrorHandler: func(_ http.ResponseWriter, r *http.Request, err error) {
			p.errors.Store(r.URL.Hostname(), err)
			panic(http.ErrAbortHandler)
		},
		ModifyResponse: func(reply *http.Response) error {
			if reply.StatusCode == http.StatusProxyAuthRequired {
				return guard.ProxyRefusal(reply.StatusCode)
			}
			return nil
		},
	}
	server := &http.Server{Handler: p, ErrorLog: silent, BaseContext: func(net.Listener) context.Context { return ctx }}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	context.AfterFunc(ctx, func() {
		server.Close()
		transport.CloseIdleConnections()
	})
	return p, nil
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	case r.URL.String() == probeURL:
		p.probed.Store(true)
		w.WriteHeader(http.StatusNoContent)
	case r.URL.Scheme == "http" && p.settings.AllowHTTP:
		p.forward.ServeHTTP(w, r)
	default:
		panic(http.ErrAbortHandler)
	}
}

// errorFor returns why the host of an address was not reached, or nil if the proxy does not know.
func (p *proxy) errorFor(address *url.URL) error {
	stored, _ := p.errors.Load(strings.ToLower(address.Hostname()))
	err, _ := stored.(error)
	return err
}

// tunnel carries TLS and WebSockets.
func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	server, err := p.guard.Connect(r.Context(), r.Host, p.settings)
	if err != nil {
		p.errors.Store(r.URL.Hostname(), err)
		panic(http.ErrAbortHandler)
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	ctx, hangUp := context.WithCancel(r.Context())
	defer hangUp()
	carry := func(to io.Writer, from io.Reader) {
		defer hangUp()
		_, _ = io.Copy(to, from)
	}
	go carry(server, buffered)
	go carry(client, server)
	<-ctx.Done()
}
