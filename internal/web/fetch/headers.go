package fetch

import (
	"net/http"
	"strings"

	"fineprint.example/fineprint/internal/record"
)

// Validators returns what a later Request for address may send to ask whether resp still holds. It leaves out
// those under which a 304 could hide a change: the validators of a redirect's target, and a date so recent that
// the page could change again within the same second.
func Validators(address string, resp *record.Reply) (etag, lastModified string) {
	if resp.URL != address {
		return "", ""
	}
	etag, lastModified = resp.Header.Get("ETag"), resp.Header.Get("Last-Modified")
	modified, err := http.ParseTime(lastModified)
	if sent, noDate := http.ParseTime(resp.Header.Get("Date")); err != nil || noDate == nil && !sent.After(modified) {
		return etag, ""
	}
	return etag, lastModified
}

// contradicts reports whether a 304 describes another document than the one asked about. Servers answer so when
// a page is replaced by an older file.
func contradicts(header http.Header, r Request) bool {
	etag, lastModified := header.Get("ETag"), header.Get("Last-Modified")
	if etag != "" && r.ETag != "" {
		return strings.TrimPrefix(etag, "W/") != strings.TrimPrefix(r.ETag, "W/")
	}
	return lastModified != "" && r.LastModified != "" && lastModified != r.LastModified
}
