package record_test

import (
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/rig"
)

func TestEveryIDHasRefsOfItsOwn(t *testing.T) {
	dir, owners := t.TempDir(), map[string]string{}
	for _, id := range []string{
		"a/b-c", "a-b/c", "a--b/c", "a/b/c", "a-1", "a-1/b", "A/b/c", "a b/c", "a_b/c", "a..b", "a.lock", "-a", "@{a}",
		"préis", "preis", "料金", "規約", strings.Repeat("a", 300), strings.Repeat("a", 301),
	} {
		slug := record.Slug(id)
		if other, taken := owners[strings.ToLower(slug)]; taken {
			t.Errorf("%q and %q share the slug %q", id, other, slug)
		}
		owners[strings.ToLower(slug)] = id
		rig.Git(t, dir, "check-ref-format", (&record.State{ID: id}).BranchRef(12))
		got, n, ok := record.ParseNumbered(strings.TrimPrefix(record.EvidenceRef(id, 12), record.EvidencePrefix))
		if got != slug || n != 12 || !ok || strings.Contains(slug, "/") {
			t.Errorf("%q: the slug %q reads back as %q, %d, %v", id, slug, got, n, ok)
		}
	}
}

func TestOnlyOurNamesAreNumbered(t *testing.T) {
	for _, name := range []string{"", "a", "a-", "-1", "a-0", "a-01", "a-+1", "a-1x", "12"} {
		if slug, n, ok := record.ParseNumbered(name); ok {
			t.Errorf("%q reads as %q, %d", name, slug, n)
		}
	}
}
