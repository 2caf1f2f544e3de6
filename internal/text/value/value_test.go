package value

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	for line, want := range map[string]string{
		"Pizza 9,90 € or USD 12, at -5 %":           "9,90 €|USD 12|-5 %",
		"$9 per user per month, or $90/yr":          "$9 per user per month|$90/yr",
		"5 € / 6 € pro Monat, then CHF12 monthly":   "5 €|6 € pro Monat|CHF12 monthly",
		"US$5 or $7 CAD, Room 12 $90":               "US$5|$7 CAD|12|$90",
		"Within thirty (30) days or two weeks":      "thirty (30) days|two weeks",
		"From Jan. 2, 2027 at 18:00 Uhr, on Friday": "Jan. 2, 2027|18:00 Uhr|Friday",
		"Section 16 may change":                     "16",
		"A-100 and 4f2a91 hold 50GB":                "50GB",
		"改定日2026年4月1日から980円/月":                      "2026年4月1日|980円/月",
		"الباقة ٩٩ ريال شهريًا":                     "٩٩ ريال شهريًا",
		"Try 5 or TRY 5, 49,– €":                    "5|TRY 5|49,– €",
	} {
		var got []string
		for _, v := range Find(line) {
			got = append(got, line[v.From:v.To])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %s", line, got, want)
		}
	}
}

func TestSpellingsOfOneValueHaveOneMeaning(t *testing.T) {
	seen := map[string]string{}
	for _, spellings := range []string{
		"4.90|4,90|4.9|٤٫٩٠", "4,90 €|€4.90|EUR 4.90|4.90 euros|€4^90", "$4.90", "490", "-4.90", "5 €|5,- €|€5.00",
		"1,000|1.000|1 000|1'000|1000|1,000.00", "1|1.0", "0.125|0,125", "125", "1.2.30", "1.2.3",
		"$5 per month|$5/mo|$5 a month|$5 monthly", "$5 per week", "$5", "100 MB|100MB", "100 Mb",
		"thirty days|30 days|30 Tage", "30 business days", "twenty-four hours|24 h", "20 %|20%|20 percent",
		"2 March 2027|March 2nd, 2027|2027-03-02|02.03.2027|2. März 2027|2027年3月2日", "3 February 2027", "02/03/2027", "03/02/2027",
		"31/03/2027|03/31/2027|31 Mar 2027", "March 2027|03/2027", "6 pm|18:00|6:00pm|18h00|18 Uhr", "6 am", "Monday|Montag|monday",
		"from 5 € a month|from  €5/month", "From 5 € a month",
	} {
		all := strings.Split(spellings, "|")
		meaning := Meaning(all[0])
		if other, ok := seen[meaning]; ok {
			t.Errorf("%q and %q both mean %q", other, all[0], meaning)
		}
		seen[meaning] = all[0]
		for _, spelling := range all[1:] {
			if got := Meaning(spelling); got != meaning {
				t.Errorf("%q means %q, but %q means %q", all[0], meaning, spelling, got)
			}
		}
	}
}

func TestHoldsPrice(t *testing.T) {
	for text, want := range map[string]bool{
		"only $5": true, "5 EUR": true, "Rs. 500": true, "9,90": true, "49,–": true, "20% off": true, "月額980円です": true, "٩٩ ريال": true,
		"5 Rooms": false, "try 5": false, "version 1.2.30": false, "02.03.27": false, "$ alone": false, "2 europeans": false,
	} {
		if HoldsPrice(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func FuzzMeaning(f *testing.F) {
	f.Add("US$ 1.000,- per 5 May 2027 18:00 (3) 年")
	f.Fuzz(func(t *testing.T, text string) {
		at := 0
		for _, v := range Find(text) {
			if v.From < at || v.To <= v.From || v.To > len(text) {
				t.Fatalf("%+v in %q", v, text)
			}
			at = v.To
		}
		Meaning(text)
	})
}
