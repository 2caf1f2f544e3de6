package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"

	"fineprint.example/fineprint/internal/source"
)

const (
	// maxIssuers is how many certificates of a chain are fetched.
	maxIssuers     = 3
	maxIssuerBytes = 64 << 10
)

// issuerKey is all that decides what a request for a certificate brings.
type issuerKey struct {
	address string
	access
}

// connectTLS has a timeout of its own, because a transport lets a dial outlive the request that asked for it.
func (c *Client) connectTLS(ctx context.Context, hostport string, settings source.Request) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, settings.Timeout)
	defer cancel()
	conn, err := c.options.Guard.Connect(ctx, hostport, settings)
	if err != nil {
		return nil, &connectError{err: err}
	}
	host, _, _ := net.SplitHostPort(hostport) // the guard has split it before
	encrypted := tls.Client(conn, &tls.Config{
		ServerName:         host,
		NextProtos:         []string{"h2", "http/1.1"},
		InsecureSkipVerify: true, // verify does it, and can complete a chain
		VerifyConnection: func(state tls.ConnectionState) error {
			if settings.InsecureTLS {
				return nil
			}
			return c.verify(ctx, host, state.PeerCertificates, settings)
		},
	})
	if err := encrypted.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, &connectError{err: err, handshake: true}
	}
	return encrypted, nil
}

// verify checks a server's certificates. Many sites leave out an intermediate one and never notice, since browsers
// fetch it from the address in their own. So does this. What is fetched earns no trust: it has to lead to a root.
func (c *Client) verify(ctx context.Context, host string, sent []*x509.Certificate, settings source.Request) error {
	options := x509.VerifyOptions{DNSName: host, Roots: c.options.RootCAs, Intermediates: x509.NewCertPool()}
	for _, certificate := range sent[1:] {
		options.Intermediates.AddCert(certificate)
	}
	_, err := sent[0].Verify(options)
	for last, fetched := sent[0], 0; is[x509.UnknownAuthorityError](err) && fetched < maxIssuers; fetched++ {
		if last = c.issuer(ctx, last, settings); last == nil {
			break
		}
		options.Intermediates.AddCert(last)
		_, err = sent[0].Verify(options)
	}
	if err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: sent, Err: err}
	}
	return nil
}

// issuer returns the certificate that another names as its issuer's, or nil.
func (c *Client) issuer(ctx context.Context, of *x509.Certificate, settings source.Request) *x509.Certificate {
	settings.AllowHTTP = true // authorities publish over plain http, since https would need a certificate in turn
	for _, address := range of.IssuingCertificateURL {
		key := issuerKey{address, accessOf(settings)}
		c.mu.Lock()
		issuer := c.issuers[key]
		c.mu.Unlock()
		if issuer == nil {
			issuer = c.getCertificate(ctx, address, settings)
		}
		if issuer != nil {
			return shared(c, c.issuers, key, func() *x509.Certificate { return issuer })
		}
	}
	return nil
}

func (c *Client) getCertificate(ctx context.Context, address string, settings source.Request) *x509.Certificate {
	u, failure := parse(address, settings)
	if failure != nil {
		return nil
	}
	request := &http.Request{Method: http.MethodGet, URL: u, Header: http.Header{"User-Agent": {UserAgent(settings, c.options.Version)}}}
	client := http.Client{Transport: c.transport("http", settings)}
	reply, err := client.Do(request.WithContext(ctx))
	if err != nil {
		return nil
	}
	defer reply.Body.Close()
	der, _ := io.ReadAll(io.LimitReader(reply.Body, maxIssuerBytes)) // a part does not parse
	if block, _ := pem.Decode(der); block != nil {
		der = block.Bytes
	}
	certificate, _ := x509.ParseCertificate(der)
	return certificate
}
