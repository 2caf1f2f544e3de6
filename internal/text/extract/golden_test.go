package extract

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/lines"
)

var update = flag.Bool("update", false, "write the golden text of a new Revision")

// TestOutputMovesOnlyWithTheRevision compares what the samples read as with the file of the present Revision.
// The flag writes that file only if it is missing, so other output cannot be had without a new Revision.
func TestOutputMovesOnlyWithTheRevision(t *testing.T) {
	var got strings.Builder
	for _, sample := range [][2]string{
		{"pricing.html", typeHTML}, {"plans.json", "application/json"}, {"plans.csv", "text/csv"}, {"plans.xml", "text/xml"},
	} {
		body, err := os.ReadFile(filepath.Join("testdata", sample[0]))
		if err != nil {
			t.Fatal(err)
		}
		result := mustRead(t, reply(sample[1], string(body)), Options{})
		fmt.Fprintf(&got, "== %s\n%s-- margin\n%s", sample[0], result.Text, result.Margin)
	}
	// Markup at random reaches the rules that the samples miss.
	var texts strings.Builder
	random := rand.New(rand.NewPCG(5, 5))
	for range 3000 {
		result, _ := NewReader("").Read(t.Context(), reply(typeHTML, randomSoup(random)+"</html>"), Options{MinChars: 1})
		texts.WriteString(result.Text + result.Margin)
	}
	fmt.Fprintf(&got, "== random markup\n%s\n", record.Sum([]byte(texts.String())))

	path := filepath.Join("testdata", fmt.Sprintf("revision-%d.txt", Revision))
	want, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && *update {
		want = []byte(got.String())
		err = os.WriteFile(path, want, 0o644)
	}
	if err != nil {
		t.Fatalf("%v; run this test with -update", err)
	}
	if golden := strings.ReplaceAll(string(want), "\r\n", "\n"); got.String() != golden {
		t.Errorf("the output moved from %q to %q; if that is meant, raise Revision, delete %s and run this test with -update",
			lines.OnlyIn(golden, got.String()), lines.OnlyIn(got.String(), golden), path)
	}
}
