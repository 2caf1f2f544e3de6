package git

import (
	"errors"
	"net/url"
	"path/filepath"
	"strings"
)

// address is where a remote is. A path has the scheme "file", and an scp-like address "ssh".
type address struct{ *url.URL }

// errAddress does not quote the address, which may hold a password.
var errAddress = errors.New("the remote's address is not valid; check git remote get-url origin")

func parseAddress(text string) (address, error) {
	if strings.Contains(text, "://") {
		u, err := url.Parse(text)
		if err != nil || u.Host == "" && u.Scheme != "file" {
			return address{}, errAddress
		}
		if u.Scheme == "file" && filepath.VolumeName(strings.TrimPrefix(u.Path, "/")) != "" {
			u.Path = strings.TrimPrefix(u.Path, "/")
		}
		if strings.HasPrefix(u.Path, "/~") && strings.Contains(u.Scheme, "ssh") {
			u.Path = u.Path[1:]
		}
		return address{u}, nil
	}
	if text == "" {
		return address{}, errAddress
	}
	host, path, colon := strings.Cut(text, ":")
	if !colon || strings.ContainsAny(host, `/\`) || filepath.VolumeName(text) != "" {
		path, err := filepath.Abs(text)
		return address{&url.URL{Scheme: "file", Path: path}}, err
	}
	u := &url.URL{Scheme: "ssh", Host: host, Path: path}
	if at := strings.LastIndex(host, "@"); at >= 0 {
		u.User, u.Host = url.User(host[:at]), host[at+1:]
	}
	return address{u}, nil
}

// secret returns the password. Over HTTP, a user name with no password is often a token.
func (a address) secret() string {
	if password, _ := a.User.Password(); password != "" || !strings.HasPrefix(a.Scheme, "http") {
		return password
	}
	const shortestToken = 20
	if name := a.User.Username(); len(name) >= shortestToken {
		return name
	}
	return ""
}

func (a address) display() string {
	if a.Scheme == "file" {
		return a.Path
	}
	return (&url.URL{Scheme: a.Scheme, Host: a.Host, Path: a.Path}).String()
}
