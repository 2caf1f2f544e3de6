package git

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// httpLink is Git's smart HTTP transport.
type httpLink struct {
	client      http.Client
	base        string // follows a repository that has moved
	credentials string // for Basic authentication
}

func newHTTPLink(at url.URL, o RemoteOptions) *httpLink {
	l := &httpLink{}
	if o.HTTP != nil {
		l.client = *o.HTTP
	}
	l.client.CheckRedirect = l.checkRedirect
	if o.Token != "" {
		at.User = url.UserPassword("x-access-token", o.Token)
	}
	if at.User != nil {
		password, _ := at.User.Password()
		l.credentials = base64.StdEncoding.EncodeToString([]byte(at.User.Username() + ":" + password))
	}
	at.User, at.RawQuery, at.Fragment = nil, "", ""
	l.base = strings.TrimRight(at.String(), "/")
	return l
}

// checkRedirect is stricter than net/http, which would pass credentials to a subdomain, another port or plain HTTP.
func (l *httpLink) checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	from, to := via[len(via)-1].URL, next.URL
	switch {
	case len(via) > maxRedirects:
		return errors.New("too many redirects")
	case from.Scheme == "https" && to.Scheme != "https", l.credentials != "" && !strings.EqualFold(from.Host, to.Host):
		return fmt.Errorf("not following a redirect to %s://%s; if the repository has moved, change origin's address", to.Scheme, to.Host)
	}
	return nil
}

func (l *httpLink) open(ctx context.Context, service string) (session, error) {
	return &httpSession{httpLink: l, ctx: ctx, service: service}, nil
}

type httpSession struct {
	*httpLink
	ctx     context.Context
	service string
	reply   io.Closer
}

func (s *httpSession) advertisement(earlier *advertisement) (*advertisement, error) {
	if earlier != nil {
		return earlier, nil
	}
	suffix := "/info/refs?service=" + s.service
	req, err := http.NewRequestWithContext(s.ctx, http.MethodGet, s.base+suffix, nil)
	if err != nil {
		return nil, err
	}
	reply, err := s.do(req, "advertisement")
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if moved, ok := strings.CutSuffix(reply.Request.URL.String(), suffix); ok {
		s.base = moved
	}
	return readAdvertisement(bufio.NewReaderSize(reply.Body, 64<<10))
}

func (s *httpSession) send(lines []byte, pack *io.SectionReader) (io.Reader, error) {
	if pack == nil {
		pack = io.NewSectionReader(nil, 0, 0)
	}
	body := func() io.ReadCloser {
		return io.NopCloser(io.MultiReader(bytes.NewReader(lines), io.NewSectionReader(pack, 0, pack.Size())))
	}
	req, err := http.NewRequestWithContext(s.ctx, http.MethodPost, s.base+"/"+s.service, body())
	if err != nil {
		return nil, err
	}
	req.ContentLength = int64(len(lines)) + pack.Size()
	req.GetBody = func() (io.ReadCloser, error) { return body(), nil }
	req.Header.Set("Content-Type", "application/x-"+s.service+"-request")
	reply, err := s.do(req, "result") //nolint:bodyclose // close does it
	if err != nil {
		return nil, err
	}
	s.reply = reply.Body
	return bufio.NewReaderSize(reply.Body, 64<<10), nil
}

// do returns a reply only if it is the service's message of the given kind.
func (s *httpSession) do(req *http.Request, message string) (*http.Response, error) {
	contentType := "application/x-" + s.service + "-" + message
	req.Header.Set("User-Agent", "git/fineprint")
	req.Header.Set("Accept", contentType+", */*")
	req.Header.Set("Cache-Control", "no-cache")
	if s.credentials != "" {
		req.Header.Set("Authorization", "Basic "+s.credentials)
	}
	reply, err := s.client.Do(req)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode == http.StatusOK && strings.HasPrefix(reply.Header.Get("Content-Type"), contentType) {
		return reply, nil
	}
	defer reply.Body.Close()
	return nil, httpFailure(reply)
}

func httpFailure(reply *http.Response) error {
	text := fmt.Sprintf("HTTP %d", reply.StatusCode)
	if strings.HasPrefix(reply.Header.Get("Content-Type"), "text/plain") {
		// Only whole lines are quoted, so that no secret is cut in half and then missed.
		if said, err := bufio.NewReaderSize(reply.Body, 512).ReadSlice('\n'); len(said) > 0 && !errors.Is(err, bufio.ErrBufferFull) {
			text += fmt.Sprintf(" (%s)", bytes.TrimSpace(said))
		}
	}
	switch reply.StatusCode {
	case http.StatusOK:
		return errors.New("the address does not lead to a Git repository")
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%s; set a token that may read and write the repository's contents", text)
	case http.StatusNotFound:
		return fmt.Errorf("%s; check the address, and that the token has access to the repository", text)
	}
	return errors.New(text)
}

func (s *httpSession) close(err error) error {
	if s.reply != nil {
		s.reply.Close()
	}
	return err
}
