package extract

import (
	"net/http"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
)

const (
	clause = "Either party may end this agreement by notice in writing, and what was paid for the time after that is " +
		"refunded. Orders bind the customer once they are confirmed, and statutory rights stay as they are in every case."
	filler   = "<p>" + clause + "</p>"
	typeHTML = "text/html; charset=utf-8"
)

const threeLinks = `<ul><li><a href=/a>Gone</a><li><a href=/b>About us</a><li><a href=/c>Careers</a></ul>`

// longTerms is enough prose to count as a document.
var longTerms = strings.Repeat(filler, 12)

func reply(contentType, body string) *record.Reply {
	return &record.Reply{
		URL:    "https://partner.example/legal/terms",
		Status: http.StatusOK,
		Header: http.Header{"Content-Type": {contentType}},
		Body:   []byte(body),
	}
}

func mustRead(t testing.TB, resp *record.Reply, opts Options) Result {
	t.Helper()
	result, failure := NewReader("").Read(t.Context(), resp, opts)
	if failure != nil {
		t.Fatalf("%s: %s", failure.Reason, failure.Message())
	}
	return result
}

// textOfHTML reads a page however short it is.
func textOfHTML(t testing.TB, body string) string {
	t.Helper()
	return mustRead(t, reply(typeHTML, body), Options{MinChars: 1}).Text
}

func mustFail(t testing.TB, resp *record.Reply, opts Options, want record.Reason) *record.Failure {
	t.Helper()
	result, failure := NewReader("").Read(t.Context(), resp, opts)
	if failure == nil {
		t.Fatalf("read as %.200q, want %s", result.Text, want)
	}
	if failure.Reason != want || result.Text != "" {
		t.Fatalf("got %s (%s) and text %.80q, want %s", failure.Reason, failure.Message(), result.Text, want)
	}
	if !strings.HasSuffix(failure.Detail, ".") || !strings.HasSuffix(failure.Advice(), ".") {
		t.Errorf("not full sentences: %q", failure.Message())
	}
	return failure
}

func wantText(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
