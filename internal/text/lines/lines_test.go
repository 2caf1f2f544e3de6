package lines

import "testing"

func TestRunningText(t *testing.T) {
	for text, want := range map[string]string{
		" 1\u00a0200\u202fEUR\n\tnet ": "1 200 EUR net",
		"re\u00adfund\u200bable\ufeff": "refundable",
		"cafe\u0301":                   "café",
		"\xa35 \xa55":                  "£5 ¥5",
		"契約\n  満了の\n30日前まで。\nご注意": "契約満了の30日前まで。ご注意",
		"费用 30 元": "费用 30 元",
		"계약\n만료":  "계약 만료",
	} {
		if got := One(text); got != want {
			t.Errorf("%q reads as %q, want %q", text, got, want)
		}
	}
}

func TestLiteralKeepsColumns(t *testing.T) {
	if got := Literal("a:\r\n\r\n\tb:  1  \n  c"); got != "a:\n\tb:  1\n  c\n" {
		t.Errorf("got %q", got)
	}
}

func TestMarks(t *testing.T) {
	b := Builder{Marked: true, Prefix: "1. ", Struck: true}
	b.Cells++
	b.Text("12 ")
	b.Struck = false
	b.Text("7")
	b.Shift('^', func() { b.Text("50") })
	b.Text("0")
	b.Border()
	b.Text("a|b")
	b.Cells--
	if got := b.String(); got != `1. ~~12~~ 7^(50)0 | a\|b`+"\n" {
		t.Errorf("got %q", got)
	}
}
