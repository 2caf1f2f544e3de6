package fetch

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
)

const (
	hidden = "***"
	// minSecretPart is the length from which a part of a header's value is taken for a secret of its own. Shorter
	// ones are names, such as "Bearer".
	minSecretPart = 8
)

// Credentials are the headers that hosts are owed. They also find their values in whatever a server sends back.
// The zero value holds none.
type Credentials []credential

type credential struct {
	source.Credential
	value   string
	secrets []*regexp.Regexp // the value, and then its parts
}

// NewCredentials reads the values of the declared credentials from the environment.
func NewCredentials(declared []source.Credential, getenv func(string) string) Credentials {
	all := make(Credentials, len(declared))
	for i, d := range declared {
		all[i] = credential{Credential: d, value: strings.TrimSpace(getenv(d.Env))}
		for _, secret := range secretsIn(all[i].value) {
			all[i].secrets = append(all[i].secrets, spellings(secret))
		}
	}
	return all
}

// secretsIn returns a header's value, and the parts of it that a server may repeat alone: the token after a
// scheme's name, the password of Basic, the value of a cookie.
func secretsIn(value string) []string {
	if value == "" {
		return nil
	}
	secrets, parts := []string{value, base64.RawStdEncoding.EncodeToString([]byte(value))}, value
	if scheme, token, ok := strings.Cut(value, " "); ok && !strings.Contains(scheme, "=") {
		secrets = append(secrets, strings.TrimSpace(token))
		if pair, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "Basic") {
			parts += " " + string(pair)
		}
	}
	for part := range strings.FieldsFuncSeq(parts, func(r rune) bool { return strings.ContainsRune(` ,;:="`, r) }) {
		if len(part) >= minSecretPart && !slices.Contains(secrets, part) {
			secrets = append(secrets, part)
		}
	}
	return secrets
}

// spellings matches a secret also where its punctuation is escaped for a URL, JSON or HTML.
func spellings(secret string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range secret {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			pattern.WriteRune(r)
		} else {
			fmt.Fprintf(&pattern, `(?:\\?\x{%x}|\+|(?:%%[[:xdigit:]]{2})+|\\[ux][[:xdigit:]]{2,4}|&#?\w+;)`, r)
		}
	}
	return regexp.MustCompile(pattern.String())
}

// Header returns what to add to one request for u, or nil. It fails if a credential of u's host has no value.
func (c Credentials) Header(u *url.URL, settings source.Request) (http.Header, *record.Failure) {
	if len(c) == 0 || u.Scheme != "https" && (u.Scheme != "http" || !settings.AllowHTTP) {
		return nil, nil
	}
	var header http.Header
	host := source.HostName(u.Hostname())
	for _, one := range c {
		switch {
		case one.Host != host:
			continue
		case one.value == "":
			return nil, record.Fail(record.ReasonCredential, "The credential for %s is missing: %s is not set.", host, one.Env)
		case !httpguts.ValidHeaderFieldValue(one.value):
			return nil, record.Fail(record.ReasonCredential, "The credential for %s cannot be sent: %s holds a line break or a control character.", host, one.Env)
		case header == nil:
			header = http.Header{}
		}
		header.Set(one.Header, one.value)
	}
	return header, nil
}

// Of returns the credentials that a request can come to send, and so those that its reply can repeat.
func (c Credentials) Of(r Request) Credentials {
	return slices.DeleteFunc(slices.Clone(c), func(one credential) bool { return !r.reachesHost(one.Host) })
}

// ShowIn reports whether a text holds one of the secrets.
func (c Credentials) ShowIn(text string) bool {
	return slices.ContainsFunc(c, func(one credential) bool {
		return slices.ContainsFunc(one.secrets, func(secret *regexp.Regexp) bool { return secret.MatchString(text) })
	})
}

// Hide replaces the secrets in a text with stars.
func (c Credentials) Hide(text string) string {
	for _, one := range c {
		for _, secret := range one.secrets {
			text = secret.ReplaceAllLiteralString(text, hidden)
		}
	}
	return text
}

// HideIn replaces the secrets in a reply's address, headers and body.
func (c Credentials) HideIn(resp *record.Reply) {
	if len(c) == 0 {
		return
	}
	resp.URL = c.Hide(resp.URL)
	for _, values := range resp.Header {
		for i := range values {
			values[i] = c.Hide(values[i])
		}
	}
	resp.Body = []byte(c.Hide(string(resp.Body)))
}

// HideInFailure returns a failure without the secrets.
func (c Credentials) HideInFailure(failure *record.Failure) *record.Failure {
	clean := *failure
	clean.Detail, clean.Hint = c.Hide(failure.Detail), c.Hide(failure.Hint)
	return &clean
}
