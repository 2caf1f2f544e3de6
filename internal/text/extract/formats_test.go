package extract

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"fineprint.example/fineprint/internal/record"
)

func encode(t testing.TB, to encoding.Encoding, text string) string {
	t.Helper()
	encoded, err := to.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestEncodings(t *testing.T) {
	padding := "<style>" + strings.Repeat(" ", 2048) + "</style>"
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for _, c := range []struct{ name, contentType, body, want string }{
		{"header", "text/html; charset=windows-1250", encode(t, charmap.Windows1250, "<p>Zľava"), "Zľava"},
		{"header over meta", "text/html; charset=koi8-r", encode(t, charmap.KOI8R, "<meta charset=utf-8><p>Цена"), "Цена"},
		{"meta", "text/html", encode(t, japanese.ShiftJIS, "<html><meta charset=shift_jis><p>料金表</html>"), "料金表"},
		{"meta first", "text/html", encode(t, charmap.Windows1250, "<meta charset=windows-1250><p>Zľava"), "Zľava"},
		{"late meta", "text/html", encode(t, charmap.Windows1251, "<html>"+padding+"<meta charset=windows-1251><p>Цена</html>"), "Цена"},
		{"late UTF-8", "text/html", padding + "<p>Zľava", "Zľava"},
		{"late Latin", "text/html", padding + "<p>caf\xe9 5 \x80", "café 5 €"},
		{"mark over header", "text/html; charset=iso-8859-1", "\uFEFF<p>café", "café"},
		{"UTF-16", "text/html", encode(t, utf16, "<p>café</p>"), "café"},
		{"UTF-16 CSV", "text/csv", encode(t, utf16, "a\tb\r\ncafé\t2\r\n"), "a\tb\ncafé\t2"},
		{"XML declaration", "text/xml", "<?xml version='1.0' encoding='iso-8859-2'?>\n<a>\xb3</a>", "<?xml version='1.0' encoding='iso-8859-2'?>\n<a>ł</a>"},
		{"Latin JSON", "application/json", "\"\xa35\"", `"£5"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantText(t, mustRead(t, reply(c.contentType, c.body), Options{MinChars: 1}).Text, c.want+"\n")
		})
	}
}

func TestRenderedPageIsUTF8(t *testing.T) {
	resp := reply("text/html; charset=windows-1250", "<html><head><meta charset=windows-1250></head><body><p>Zľava</p></body></html>")
	resp.Rendered = true
	wantText(t, mustRead(t, resp, Options{MinChars: 1}).Text, "Zľava\n")
}

func TestDataFormats(t *testing.T) {
	for _, c := range []struct{ name, contentType, body, query, want string }{
		{"text", "text/plain", "\uFEFF<b>a</b> &amp;  \r\n\r\n\u00a0 b\rc", "", "<b>a</b> &amp;\n  b\nc"},
		{"Markdown that starts with a tag", "text/markdown", "<p>a</p>\n# b", "", "<p>a</p>\n# b"},
		{"empty columns", "text/tab-separated-values", "a\t\t1\nb\t1\t\n", "", "a\t\t1\nb\t1"},
		{"empty rows", "text/csv", "plan;fee\n;\n\nPro;\n", "", "plan;fee\nPro;"},
		{"CSV sent as a spreadsheet", "application/vnd.ms-excel", "plan,fee\r\nPro,3\r\n", "", "plan,fee\nPro,3"},
		{"HTML with no type", "", "<!doctype html><p>a &amp; b", "", "a & b"},
		{"XML", "application/rss+xml", "<a>\n  <b fee='3'/>\n</a>", "", "<a>\n  <b fee='3'/>\n</a>"},
		{"XML on one line", "text/xml", "<a>" + strings.Repeat("<b>1</b>", 70) + "</a>", "", "<a>\n" + strings.Repeat("<b>1</b>\n", 70) + "</a>"},
		{
			"JSON", "application/ld+json", `{"b":[2,1.10],"a":18014398509481985,"c":"\u003c\u00e9"}`, "",
			"{\n  \"a\": 18014398509481985,\n  \"b\": [\n    2,\n    1.10\n  ],\n  \"c\": \"<é\"\n}",
		},
		{"JSON Lines", "application/x-ndjson", "1\n\"a\"\n", "", "1\n\"a\""},
		{"query", "application/json", `{"plans":[{"fee":9.90},{"fee":18014398509481985}]}`, ".plans[].fee", "9.90\n18014398509481985"},
		{"query for text", "text/plain", `{"terms":"one\ntwo","fee":"5"}`, ".terms, .fee", "one\ntwo\n\"5\""},
		{"query sees no environment", "application/json", `{}`, "[env, $ENV] | map(length) | add", "0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			opts := Options{MinChars: 1, Rules: record.Rules{Query: c.query}}
			wantText(t, mustRead(t, reply(c.contentType, c.body), opts).Text, c.want+"\n")
		})
	}
}

func TestBrokenData(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
	for _, c := range []struct {
		name, contentType, body, query string
		reason                         record.Reason
	}{
		{"picture", "image/png", png, "", record.ReasonUnsupportedType},
		{"picture called a page", "text/html", png, "", record.ReasonUnsupportedType},
		{"cut JSON", "application/json", `{"a":[1,`, "", record.ReasonCutOff},
		{"bad JSON", "application/json", `{a:1}`, "", record.ReasonMalformed},
		{"JSON error", "application/json", `{"error":"rate limited","code":429}`, "", record.ReasonErrorPage},
		{"deep JSON", "application/json", strings.Repeat("[", 9000) + strings.Repeat("1,", 20000) + "1" + strings.Repeat("]", 9000), "", record.ReasonTooComplex},
		{"cut XML", "application/xml", `<a><b>1</b>`, "", record.ReasonCutOff},
		{"XML cut in a tag", "application/xml", `<a><b fee="`, "", record.ReasonCutOff},
		{"member gone", "application/json", `{"a":1}`, ".b", record.ReasonQueryFailed},
		{"query error", "application/json", `{"a":1}`, ".a[]", record.ReasonQueryFailed},
		{"query reads input", "application/json", `{"a":1}`, "input", record.ReasonInvalidSource},
		{"endless output", "application/json", `{}`, `"x" * 100000 | repeat(.)`, record.ReasonTooComplex},
	} {
		t.Run(c.name, func(t *testing.T) {
			mustFail(t, reply(c.contentType, c.body), Options{Rules: record.Rules{Query: c.query}}, c.reason)
		})
	}
}

func TestEndlessQueryStopsWithTheRun(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, failure := NewReader("").Read(ctx, reply("application/json", "{}"), Options{Rules: record.Rules{Query: "until(false; .)"}})
	if failure == nil || failure.Reason != record.ReasonBudget {
		t.Errorf("got %v", failure)
	}
}

// pdfWith returns a PDF of one page with this content, which may draw the form /X. Each form is the content of
// /X in the one before it.
func pdfWith(content string, forms ...string) string {
	stream := func(keys, data string) string {
		return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", keys, len(data), data)
	}
	resources := func(form int) string {
		return fmt.Sprintf("/Resources<</Font<</F 4 0 R>>/XObject<</X %d 0 R>>>>", form)
	}
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 5 0 R" + resources(6) + ">>",
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
		stream("", content),
	}
	for _, form := range forms {
		objects = append(objects, stream("/Subtype/Form/BBox[0 0 600 800]"+resources(len(objects)+2), form))
	}
	file, table := "%PDF-1.4\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", file, table, len(objects)+1, len(file))
}

func TestPDF(t *testing.T) {
	reader := NewReader(t.TempDir())
	defer reader.Close()
	fees := pdfWith(`BT /F 12 Tf 14 TL 50 700 Td (Fee  3 \200) Tj (It is not refund-) ' (able.) ' ET`)
	readsFees := func(contentType, body string) {
		t.Helper()
		result, failure := reader.Read(t.Context(), reply(contentType, body), Options{MinChars: 1})
		if failure != nil {
			t.Fatal(failure.Message())
		}
		wantText(t, result.Text, "Fee 3 €\nIt is not refundable.\n")
	}
	fails := func(body string, want record.Reason) {
		t.Helper()
		if _, failure := reader.Read(t.Context(), reply("application/pdf", body), Options{}); failure == nil || failure.Reason != want {
			t.Errorf("got %v, want %s", failure, want)
		}
	}
	readsFees("application/pdf", fees)
	readsFees("application/octet-stream", fees+"%saved again\n")
	fails(fees, record.ReasonTooShort)
	fails(pdfWith("0 0 100 100 re f"), record.ReasonNoText)
	fails(fees[:len(fees)/2], record.ReasonCutOff)
	fails("%PDF-1.4\nnothing\n%%EOF", record.ReasonMalformed)

	// Twelve forms that each draw the next ten times never finish. More of them than there are workers show that
	// each gives its place back.
	reader.pdf.limit = 100 * time.Millisecond
	tenfold := strings.Repeat("/X Do ", 10)
	for range pdfWorkers + 1 {
		fails(pdfWith(tenfold, strings.Split(strings.Repeat(tenfold+"|", 12), "|")...), record.ReasonTooComplex)
	}
	reader.pdf.limit = pdfTimeLimit
	readsFees("application/pdf", fees)
}
