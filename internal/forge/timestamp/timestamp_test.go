package timestamp_test

import (
	"bytes"
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	rfc3161 "github.com/digitorus/timestamp"

	"fineprint.example/fineprint/internal/forge/timestamp"
	"fineprint.example/fineprint/internal/rig/pki"
	"fineprint.example/fineprint/internal/rig/tsa"
)

var data = []byte("the ledger's commit\n")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOpenSSLAgreesOnAGenuineStamp(t *testing.T) {
	authority := tsa.Start(t)
	before := time.Now().Truncate(time.Second)
	reply := must(timestamp.Request(t.Context(), nil, authority.URL, data))
	roots := must(timestamp.Roots(append([]byte("\uFEFF"), bytes.ReplaceAll(authority.CAPEM, []byte("\n"), []byte("\r\n"))...)))
	if at, err := timestamp.Verify(reply, data, roots); err != nil || at.Before(before) || at.After(time.Now()) {
		t.Errorf("dated %v, asked at %v: %v", at, before, err)
	}
	if err := authority.Check(t, reply, data); err != nil {
		t.Error(err)
	}
	if _, err := timestamp.Verify(reply, data, nil); !errors.Is(err, timestamp.ErrUntrusted) {
		t.Errorf("under the system's roots: %v", err)
	}
	if _, err := timestamp.Roots([]byte("not PEM")); err == nil {
		t.Error("no certificate passed for roots")
	}
}

// sign makes a reply for data as anyone with a key can.
func sign(signer *pki.Identity, at time.Time) []byte {
	sum := sha256.Sum256(data)
	token := rfc3161.Timestamp{
		HashAlgorithm: crypto.SHA256, HashedMessage: sum[:], Time: at, Policy: asn1.ObjectIdentifier{1, 2, 3}, AddTSACertificate: true,
	}
	return must(token.CreateResponseWithOpts(signer.Certificate, signer.Key, crypto.SHA256))
}

func TestWeAndOpenSSLRefuseTheSameStamps(t *testing.T) {
	authority := tsa.Start(t)
	roots := must(timestamp.Roots(authority.CAPEM))
	ask := func(text []byte, options rfc3161.RequestOptions) []byte {
		return must(authority.Reply(must(rfc3161.CreateRequest(bytes.NewReader(text), &options))))
	}
	genuine := ask(data, rfc3161.RequestOptions{Certificates: true})
	dated := must(timestamp.Verify(genuine, data, roots))
	const generalized = "20060102150405Z"
	other := []byte("other")
	otherSum, sum := sha256.Sum256(other), sha256.Sum256(data)
	forOther := ask(other, rfc3161.RequestOptions{Certificates: true})
	for name, c := range map[string]struct {
		reply []byte
		want  error
	}{
		"for other data":    {forOther, timestamp.ErrOtherData},
		"hash replaced":     {bytes.Replace(forOther, otherSum[:], sum[:], 1), timestamp.ErrInvalid},
		"backdated":         {bytes.Replace(genuine, []byte(dated.Format(generalized)), []byte(dated.Add(-time.Minute).Format(generalized)), 1), timestamp.ErrInvalid},
		"no certificate":    {ask(data, rfc3161.RequestOptions{}), timestamp.ErrInvalid},
		"refused":           {ask(data, rfc3161.RequestOptions{Hash: crypto.SHA1}), timestamp.ErrInvalid},
		"cut off":           {genuine[:len(genuine)/2], timestamp.ErrInvalid},
		"an unfinished tag": {[]byte("\x30\x09\x30\x03\x02\x01\x00\x30\x02\x1f\x80"), timestamp.ErrInvalid},
		"empty":             {nil, timestamp.ErrInvalid},
		"self-signed":       {sign(pki.Issue(t, nil, pki.TimeStamper()), time.Now()), timestamp.ErrUntrusted},
		"another authority": {must(timestamp.Request(t.Context(), nil, tsa.Start(t).URL, data)), timestamp.ErrUntrusted},
	} {
		if at, err := timestamp.Verify(c.reply, data, roots); !errors.Is(err, c.want) || !at.IsZero() {
			t.Errorf("%s: got %v, %v; want %v", name, at, err, c.want)
		}
		if authority.Check(t, c.reply, data) == nil {
			t.Errorf("%s: openssl takes it", name)
		}
	}
}

func TestTheSignerMustBeFitAtTheStampsTime(t *testing.T) {
	now := time.Now()
	lastYear := func(c *x509.Certificate) *x509.Certificate {
		c.NotBefore = now.AddDate(-1, 0, 0)
		return c
	}
	root := pki.Issue(t, nil, lastYear(pki.CA("Root")))
	roots := must(timestamp.Roots(root.PEM()))
	forServers := pki.Loopback()
	forServers.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	for name, reply := range map[string][]byte{
		"no usage":         sign(pki.Issue(t, root, pki.Loopback()), now),
		"a server's usage": sign(pki.Issue(t, root, forServers), now),
		"before its time":  sign(pki.Issue(t, root, pki.TimeStamper()), now.AddDate(0, -1, 0)),
		"after its time":   sign(pki.Issue(t, root, pki.TimeStamper()), now.AddDate(0, 1, 0)),
	} {
		if _, err := timestamp.Verify(reply, data, roots); !errors.Is(err, timestamp.ErrUntrusted) {
			t.Errorf("%s: %v", name, err)
		}
	}

	expired := lastYear(pki.CA("Expired root"))
	expired.NotAfter = now.AddDate(0, -1, 0)
	root = pki.Issue(t, nil, expired)
	then := now.AddDate(0, -6, 0).Truncate(time.Second)
	at, err := timestamp.Verify(sign(pki.Issue(t, root, lastYear(pki.TimeStamper())), then), data, must(timestamp.Roots(root.PEM())))
	if err != nil || !at.Equal(then) {
		t.Errorf("under a root that has since expired: %v, %v", at, err)
	}
}

// Some bytes of a reply are not signed, so damage may go unnoticed; it must never give another time.
func TestNoDamagedByteMovesTheTime(t *testing.T) {
	authority := tsa.Start(t)
	roots := must(timestamp.Roots(authority.CAPEM))
	reply := must(timestamp.Request(t.Context(), nil, authority.URL, data))
	want := must(timestamp.Verify(reply, data, roots))
	for i := range reply {
		damaged := bytes.Clone(reply)
		damaged[i] ^= 1 << (i % 8)
		inSignature := i >= len(reply)-64
		if at, err := timestamp.Verify(damaged, data, roots); err == nil && (inSignature || !at.Equal(want)) {
			t.Errorf("byte %d: dated %v", i, at)
		}
	}
}

func TestRequestTakesOnlyAnAnswerToItself(t *testing.T) {
	authority := tsa.Start(t)
	earlier := must(timestamp.Request(t.Context(), nil, authority.URL, data))
	answer := func(body []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }
	}
	for want, handler := range map[string]http.Handler{
		"another request": answer(earlier),
		"other data":      answer(must(timestamp.Request(t.Context(), nil, authority.URL, nil))),
		"damaged":         answer([]byte("<h1>Welcome</h1>")),
		"too large":       answer(make([]byte, 1<<20)),
		"redirects":       http.RedirectHandler(authority.URL, http.StatusTemporaryRedirect),
	} {
		server := httptest.NewServer(handler)
		if reply, err := timestamp.Request(t.Context(), server.Client(), server.URL, data); reply != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		server.Close()
	}

	authority.SetDown(true)
	if _, err := timestamp.Request(t.Context(), nil, authority.URL, data); err == nil || !strings.Contains(err.Error(), "503") {
		t.Errorf("while down: %v", err)
	}
	authority.SetDown(false)
	if _, err := timestamp.Request(t.Context(), nil, authority.URL, data); err != nil {
		t.Error(err)
	}
}
