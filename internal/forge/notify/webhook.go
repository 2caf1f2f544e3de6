package notify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"fineprint.example/fineprint/internal/source"
)

// Webhook posts m to the address in the environment variable envName.
func (s *Sender) Webhook(ctx context.Context, envName string, m Message) error {
	if !strings.HasPrefix(envName, source.WebhookPrefix) {
		return fmt.Errorf("webhook: the name of its variable must start with %s", source.WebhookPrefix)
	}
	if err := s.webhook(ctx, strings.TrimSpace(s.getenv(envName)), m); err != nil {
		return fmt.Errorf("webhook %s: %w", oneLine(envName), err)
	}
	return nil
}

func (s *Sender) webhook(ctx context.Context, address string, m Message) error {
	if address == "" {
		return errors.New("the variable is not set; store the address as a secret and pass it to the run")
	}
	to, err := url.Parse(address)
	if err != nil || !isPrivateInTransit(to) {
		return errors.New("the variable does not hold an https address")
	}
	format := cmp.Or(m.Format, formatOf(to))
	body, err := encode(format, m)
	if err != nil {
		return err
	}
	if query := to.Query(); format == source.Discord { // without it, Discord says nothing of a message that it drops
		query.Set("wait", "true")
		to.RawQuery = query.Encode()
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.String(), bytes.NewReader(body))
	if err != nil {
		return errors.New("the variable does not hold an https address")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Fineprint")
	request.Header.Set("X-Fineprint-Digest", token(m.ID))
	response, err := s.client.Do(request)
	if err != nil {
		return cmp.Or(connectionFault(ctx, err), errors.New("the server hung up or gave no HTTP reply"))
	}
	defer response.Body.Close()
	return statusFault(statusOf(format, response))
}

// statusOf returns the status of a post. The older webhooks of Teams answer 200, and name the true one in their text.
func statusOf(format source.WebhookFormat, response *http.Response) int {
	status := response.StatusCode
	if format == source.Teams && status == http.StatusOK {
		said, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10)) // a reply that breaks off names none
		if _, rest, found := strings.Cut(string(said), "returned HTTP error "); found {
			_, _ = fmt.Sscanf(rest, "%d", &status)
		}
	}
	return status
}

// isPrivateInTransit reports whether the address, which is the secret, stays off the wire.
func isPrivateInTransit(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	local := err == nil && ip.IsLoopback() || address.Hostname() == "localhost"
	return address.Scheme == "https" && address.Host != "" || address.Scheme == "http" && local
}

// statusFault leaves the reply's body out, as error pages repeat the address.
func statusFault(status int) error {
	switch {
	case status/100 == 2:
		return nil
	case status/100 == 3:
		return fmt.Errorf("the server redirects (HTTP %d); store the final address", status)
	case status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w (HTTP %d); check that webhook_format names its service", ErrRefused, status)
	case status/100 == 4 && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout:
		return fmt.Errorf("the server refused the post (HTTP %d); check that the webhook and its channel still exist", status)
	}
	return fmt.Errorf("the server cannot take the post now (HTTP %d)", status)
}
