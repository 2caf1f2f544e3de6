package source

import (
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
)

func TestWithClaim(t *testing.T) {
	const vat, days = "\n[[claim]]\nid = \"vat\"\nquote = \"With VAT\"\n", "\n# Ours\n[[claim]]\nid = 'days'\n"
	for before, want := range map[string]string{
		urlLine:                    urlLine + vat,
		strings.TrimSpace(urlLine): urlLine + vat,
		urlLine + days:             urlLine + days + vat,
		urlLine + "\n[[claim]]\nid = 'vat'\nsays = \"\"\"\n[[claim]]\n\"\"\"\n" + days: urlLine + vat + days,
		urlLine + "\n[[claim]]\n# Why\nid = 'vat'\n":                                   urlLine + strings.Replace(vat, "id =", "# Why\nid =", 1),
		strings.ReplaceAll(urlLine+days, "\n", "\r\n"):                                 strings.ReplaceAll(urlLine+days+vat, "\n", "\r\n"),
	} {
		got, err := WithClaim(File{Data: []byte(before)}, record.Claim{ID: "vat", Quote: "With VAT"})
		if err != nil || string(got) != want {
			t.Errorf("%q became %q, %v; want %q", before, got, err, want)
		}
	}
	if _, err := WithClaim(File{Data: []byte(urlLine + "claim = [{id = 'a'}]")}, record.Claim{ID: "b"}); err == nil {
		t.Error("a table was added to claims in one line")
	}
}
