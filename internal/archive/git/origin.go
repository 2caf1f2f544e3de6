package git

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"fineprint.example/fineprint/internal/origin"
)

// Origin returns the URL of the remote "origin" after insteadOf, or "". A relative path is made absolute.
func (c *Checkout) Origin() string {
	if urls := c.config.all("remote", "origin", "url"); len(urls) > 0 {
		return c.rewritten(urls[0], "insteadof")
	}
	return ""
}

// rewritten applies the first of the rules that has a match, such as url.<base>.insteadOf.
func (c *Checkout) rewritten(written string, rules ...string) string {
	address, longest := written, 0
	for _, rule := range rules {
		for _, s := range c.config {
			if s.section == "url" && s.key == rule && len(s.value) > longest && strings.HasPrefix(written, s.value) {
				address, longest = s.subsection+written[len(s.value):], len(s.value)
			}
		}
		if longest > 0 {
			break
		}
	}
	if address != "" && !strings.Contains(address, ":") {
		return resolve(c.Root, expandHome(address))
	}
	return address
}

// OpenOrigin is NewRemote for origin, with the checkout's settings. Take o.HTTP from OriginClient.
func (c *Checkout) OpenOrigin(s *Store, o RemoteOptions) (*Remote, error) {
	for _, address := range c.config.all("remote", "origin", "pushurl") {
		o.pushURLs = append(o.pushURLs, c.rewritten(address, "insteadof"))
	}
	if urls := c.config.all("remote", "origin", "url"); len(urls) > 0 && len(o.pushURLs) == 0 {
		o.pushURLs = []string{c.rewritten(urls[0], "pushinsteadof", "insteadof")}
	}
	o.sshCommand = c.config.get("core", "sshcommand")
	return NewRemote(s, c.Origin(), o)
}

// OriginClient returns a client like base, which may be nil, that reaches origin's host as git would.
func (c *Checkout) OriginClient(base *http.Client) (*http.Client, error) {
	at, err := origin.Parse(c.Origin())
	if err != nil {
		return nil, err
	}
	if at.Scheme == "ssh" { // the forge is still asked over HTTPS
		at = &url.URL{Scheme: "https", Host: at.Hostname(), Path: "/" + strings.TrimPrefix(at.Path, "/")}
	}
	proxy, proxied := c.config.http(at, "proxy")
	if own := c.config.all("remote", "origin", "proxy"); len(own) > 0 {
		proxy, proxied = own[len(own)-1], true
	}
	authorities, _ := c.config.http(at, "sslcainfo")
	authorities = cmp.Or(os.Getenv("GIT_SSL_CAINFO"), authorities)
	if at.Scheme == "file" || !proxied && authorities == "" {
		return base, nil
	}
	client := *cmp.Or(base, http.DefaultClient)
	carrier, ok := client.Transport.(*http.Transport)
	if !ok {
		carrier = http.DefaultTransport.(*http.Transport)
	}
	carrier = carrier.Clone()
	if client.Transport = carrier; proxied {
		carrier.Proxy, err = proxyOf(proxy)
	}
	if err == nil && authorities != "" {
		carrier.TLSClientConfig, err = trusting(resolve(c.Root, expandHome(authorities)))
	}
	return &client, err
}

// http returns the setting http.<key> or, where one fits the address, the closest http.<url>.<key>.
func (c config) http(at *url.URL, key string) (value string, found bool) {
	closest := 0
	for _, s := range c {
		if s.section != "http" || s.key != key || len(s.subsection) < closest {
			continue
		}
		if s.subsection != "" {
			scope, err := url.Parse(s.subsection)
			if err != nil || scope.Scheme != at.Scheme || !strings.HasPrefix(at.Path+"/", strings.TrimSuffix(scope.Path, "/")+"/") {
				continue
			}
			if fits, _ := path.Match(strings.ToLower(scope.Host), strings.ToLower(at.Host)); !fits {
				continue
			}
		}
		value, found, closest = s.value, true, len(s.subsection)
	}
	return value, found
}

// proxyOf reads http.proxy, which turns the environment's proxy off if it is empty.
func proxyOf(address string) (func(*http.Request) (*url.URL, error), error) {
	if address == "" {
		return nil, nil
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxy, err := url.Parse(address)
	if err != nil || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, errors.New("http.proxy must be the address of an http, https or socks5 proxy")
	}
	if exempt := httpproxy.FromEnvironment().NoProxy; exempt != "" {
		choose := (&httpproxy.Config{HTTPProxy: address, HTTPSProxy: address, NoProxy: exempt}).ProxyFunc()
		return func(req *http.Request) (*url.URL, error) { return choose(req.URL) }, nil
	}
	return http.ProxyURL(proxy), nil
}

// trusting adds the authorities in a file to the system's.
func trusting(file string) (*tls.Config, error) {
	pem, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("http.sslCAInfo: %w", err)
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("http.sslCAInfo: %s holds no certificate in PEM form", file)
	}
	return &tls.Config{RootCAs: pool}, nil
}
