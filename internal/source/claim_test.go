package source

import (
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
)

func refused(t *testing.T, want string, files ...string) {
	t.Helper()
	if problems := load(files...).Problems; len(problems) != 1 || !strings.Contains(problems[0].Error(), want) {
		t.Errorf("%q: got %v, want one problem with %q", files, problems, want)
	}
}

func TestAClaimEndsOnADayHoweverItIsSpelled(t *testing.T) {
	const claim = urlLine + "[[claim]]\nid = 'a'\nends = "
	for _, day := range []string{
		"2027-03-31", "'2027-03-31'", "'2027/3/31'", "'31.03.2027'", "'31/03/2027'", "'3/31/2027'", "'31 march 2027'", "'Mar 31, 2027'",
	} {
		c := mustParse(t, claim+day).Claims[0]
		same(t, day, c.LastDay+" "+c.Ends.String(), "2027-03-31 2027-04-01 00:00:00 +0000 UTC")
	}
	refused(t, "may be 2027-02-01 or 2027-01-02", "sources/a.toml", claim+"'01/02/2027'")
	refused(t, "not a day", "sources/a.toml", claim+"06:30:00")
	refused(t, "not a day", "sources/a.toml", claim+"'31.02.2027'")
}

func TestKeysThatContradictEachOther(t *testing.T) {
	refused(t, "both a pattern and a quote", "sources/a.toml", urlLine+"[[claim]]\nid = 'a'\nsays = 'b'\npattern = 'c'\nquote = 'd'")
	refused(t, "review = false", "sources/a.toml", urlLine+"review = false\n[[claim]]\nid = 'a'")
	refused(t, "follow does not go", "sources/a.toml", urlLine+"follow = 'SLA'\nscope = 'site'")
}

func TestADraftsClaimsLoad(t *testing.T) {
	draft := Draft{URL: "https://partner.example/", Claims: []record.Claim{{ID: "a", Says: `"x"`, Quote: "y'", LastDay: "1.2.2027"}}}
	got := mustParse(t, string(draft.TOML())).Claims[0]
	same(t, "claim", []string{got.ID, got.Says, got.Quote, got.LastDay}, []string{"a", `"x"`, "y'", "2027-02-01"})
}
