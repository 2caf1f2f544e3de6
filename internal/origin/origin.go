// Package origin reads the address of a Git remote, for both the transport and the forge.
package origin

import (
	"errors"
	"net/url"
	"path/filepath"
	"strings"
)

// ErrAddress does not quote the address, which may hold a password.
var ErrAddress = errors.New("the remote's address is not valid; check git remote get-url origin")

// Parse reads an address as git does. A path gets the scheme "file", and each spelling of SSH, such as
// git@host:team/archive, gets "ssh". There, a Path with no leading slash lies in the user's home.
func Parse(text string) (*url.URL, error) {
	if strings.Contains(text, "://") {
		return parseURL(text)
	}
	if text == "" {
		return nil, ErrAddress
	}
	host, path, colon := strings.Cut(text, ":")
	if onDrive := len(host) == 1 && strings.IndexAny(path, `/\`) == 0; !colon || strings.ContainsAny(host, `/\`) || onDrive {
		path, err := filepath.Abs(text)
		return &url.URL{Scheme: "file", Path: path}, err
	}
	u := &url.URL{Scheme: "ssh", Host: host, Path: path}
	if at := strings.LastIndex(host, "@"); at >= 0 {
		u.User, u.Host = url.User(host[:at]), host[at+1:]
	}
	return u, nil
}

func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" && u.Scheme != "file" {
		return nil, ErrAddress
	}
	if u.Scheme == "git+ssh" || u.Scheme == "ssh+git" {
		u.Scheme = "ssh"
	}
	rest := strings.TrimPrefix(u.Path, "/")
	if u.Scheme == "file" && filepath.VolumeName(rest) != "" || u.Scheme == "ssh" && strings.HasPrefix(rest, "~") {
		u.Path = rest
	}
	return u, nil
}
