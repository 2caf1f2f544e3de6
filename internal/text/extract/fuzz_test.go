package extract

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"fineprint.example/fineprint/internal/record"
)

// FuzzRead checks that no reply makes a parser panic, and that text and margin are in normal form.
func FuzzRead(f *testing.F) {
	types := []string{typeHTML, "text/html", "text/plain", "application/json", "application/xml"}
	for _, seed := range append([]string{shop, strings.Join(soup, ""), "<svg><style>a</style><path d=1 /></svg>"}, contentParts...) {
		f.Add([]byte(seed), uint8(0))
	}
	f.Add([]byte(`{"a":[1.0,"b"]}`), uint8(3))
	f.Add([]byte(`<a b="c"><d/></a>`), uint8(4))
	reader := NewReader("")
	f.Fuzz(func(t *testing.T, body []byte, kind uint8) {
		if strings.Contains(string(body), "%PDF-") {
			t.Skip("the PDF engine is too slow to fuzz")
		}
		resp := reply(types[int(kind)%len(types)], string(body))
		opts := Options{MinChars: 1, ListLinks: true, Rules: record.Rules{Links: kind >= 128}}
		suggestion, failure := reader.Suggest(t.Context(), resp, resp, opts)
		if failure != nil {
			if strings.Contains(failure.Detail, "broke its parser") || failure.Reason == record.ReasonAnchorMissing {
				t.Fatal(failure.Detail)
			}
			return
		}
		text := suggestion.Result.Text + suggestion.Result.Margin
		if !utf8.ValidString(text) || !norm.NFC.IsNormalString(text) || !strings.HasSuffix(text, "\n") ||
			strings.Contains("\n"+text, "\n\n") || strings.Contains(text, " \n") || strings.ContainsAny(text, "\r\x00\x1b\u00a0") {
			t.Fatalf("not in normal form: %q", text)
		}
	})
}
