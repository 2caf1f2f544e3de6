package importer

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/text/lines"
)

// claim returns what a row's columns say of a claim. It is zero if they are empty.
func (r row) claim(columns []column) record.Claim {
	cell := func(meaning column) string {
		if at := slices.Index(columns, meaning); at >= 0 {
			return r.cell(at)
		}
		return ""
	}
	claim := record.Claim{
		ID: cell(columnClaimID), Says: lines.One(cell(columnSays)), Quote: lines.One(cell(columnQuote)),
		Pattern: cell(columnPattern), LastDay: cell(columnEnds),
	}
	if slices.Contains(columns, columnSays) {
		claim.ID = cmp.Or(claim.ID, cell(columnClaim))
	} else {
		claim.Says = lines.One(cell(columnClaim))
	}
	return claim
}

// finishRow is finish for a row of a sheet. A sheet has a row for each claim, so a row with the address of an
// earlier one, and no other keys than that has, only adds its claim there.
func (e *entry) finishRow(claim record.Claim) {
	c := e.collector
	e.Draft.Name = strings.Join(strings.Fields(e.Draft.Name), " ")
	if at, seen := c.rows[e.Draft.URL]; seen && claim != (record.Claim{}) && e.onlyRepeats(c.Sources[at]) {
		earlier := &entry{Imported: c.Sources[at], collector: c, where: e.where}
		earlier.addClaim(claim)
		earlier.note(earlier.Dropped[len(c.Sources[at].Dropped):])
		for _, note := range e.Draft.Notes {
			if !slices.Contains(earlier.Draft.Notes, note) {
				earlier.Draft.Notes = append(earlier.Draft.Notes, note)
			}
		}
		c.Sources[at] = earlier.Imported
		return
	}
	if claim != (record.Claim{}) {
		e.addClaim(claim)
	}
	count := len(c.Sources)
	if e.finish(); len(c.Sources) > count {
		c.rows[e.Draft.URL] = count
	}
}

// onlyRepeats reports whether each key that the row sets is that of an earlier source too.
func (e *entry) onlyRepeats(earlier Imported) bool {
	own, theirs := reflect.ValueOf(e.Draft), reflect.ValueOf(earlier.Draft)
	for i := range own.NumField() {
		if own.Type().Field(i).Name != "Notes" && !own.Field(i).IsZero() && !reflect.DeepEqual(own.Field(i).Interface(), theirs.Field(i).Interface()) {
			return false
		}
	}
	return e.ID == "" || e.ID == earlier.ID
}

// addClaim takes a claim whole or not at all: without its end or its pattern it would be confirmed too easily.
func (e *entry) addClaim(claim record.Claim) {
	const wordsInID = 4
	wanted := claim.ID
	if wanted == "" {
		words := strings.Fields(lines.Words(cmp.Or(claim.Says, claim.Quote)))
		wanted = cmp.Or(strings.Join(words[:min(len(words), wordsInID)], "-"), "claim")
	}
	claim.ID = wanted
	for n := 2; slices.ContainsFunc(e.Draft.Claims, func(other record.Claim) bool { return strings.EqualFold(other.ID, claim.ID) }); n++ {
		claim.ID = wanted + "-" + strconv.Itoa(n)
	}
	if day, err := source.ParseDay(claim.LastDay); err == nil {
		claim.LastDay = day
	}
	e.carry("The claim in "+strings.ToLower(e.where), func(d *source.Draft) { d.Claims = append(d.Claims, claim) })
}
