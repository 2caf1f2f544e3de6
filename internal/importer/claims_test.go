package importer

import (
	"testing"

	"fineprint.example/fineprint/internal/record"
)

func TestASheetHasARowForEachClaim(t *testing.T) {
	result := read(t, "offers.csv", "Name;URL;Manual;Claim;Quote;Ends\n"+
		"Bar;"+a+";;Prices include VAT;All prices include VAT (20%).;31.03.2027\n"+
		"Club;https://club.example/;yes;Free entry;;\n"+
		";"+a+";;Prices include VAT too;;\n"+
		"Bar;"+a+";;Prices include VAT;;\n"+
		"Bar;"+a+";;Open late;;01/02/2027\n"+
		"Other bar;"+a+";;Open early;;\n")
	same(t, "names", each(result, nameOf), []string{"Bar", "Club", "Other bar"})
	same(t, "claims", result.Sources[0].Draft.Claims, []record.Claim{
		{ID: "prices-include-vat", Says: "Prices include VAT", Quote: "All prices include VAT (20%).", LastDay: "2027-03-31"},
		{ID: "prices-include-vat-too", Says: "Prices include VAT too"},
		{ID: "prices-include-vat-2", Says: "Prices include VAT"},
	})
	says(t, "a day that reads two ways", result.Sources[0].Dropped, "claim in line 6 is not carried over")
	says(t, "its note", result.Sources[0].Draft.Notes, "may be 2027-02-01 or 2027-01-02")
	same(t, "manual", result.Sources[1].Draft.Manual, true)
}

func TestTheClaimColumnIsAnIDBesideSays(t *testing.T) {
	result := read(t, "offers.csv", "url,claim,says,pattern\n"+a+`,fee,3 EUR,Fee: (\d+ EUR)`)
	same(t, "claims", result.Sources[0].Draft.Claims, []record.Claim{{ID: "fee", Says: "3 EUR", Pattern: `Fee: (\d+ EUR)`}})
}
