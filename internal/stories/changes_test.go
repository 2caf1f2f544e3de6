package stories

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/record"
)

// moves spells what diff --json lists.
func (w *world) moves(args ...string) string {
	var all []string
	for _, change := range decode[[]struct {
		ID    string
		Moves []record.Move
	}](w.t, w.ok(append([]string{"diff", "--json"}, args...)...)) {
		for _, m := range change.Moves {
			all = append(all, fmt.Sprintf("%s: %s %s>%s", change.ID, m.Label, m.Old, m.New))
		}
	}
	return strings.Join(all, "; ")
}

func TestARowThatIsPutInMakesNoFalseMove(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	const head = "<table><tr><th>Weight<th>Fee"
	w.watchAll("shop/post", "shop/api", "other")
	w.site.html("shop/post", head+"<tr><td>Up to 2 kg<td>€10.50<tr><td>Up to 5 kg<td>€16.90</table>")
	w.site.serve("shop/api", "application/json", `{"plans": [{"name": "Pro", "fee": 15}, {"name": "Team", "fee": 40}]}`)
	w.run()
	w.accept("shop/post")
	w.accept("shop/api")
	w.site.html("shop/post", head+"<tr><td>Up to 1 kg<td>€8.50<tr><td>Up to 2 kg<td>€11.50<tr><td>Up to 5 kg<td>€16.90</table>")
	w.site.serve("shop/api", "application/json", `{"plans": [{"name": "Team", "fee": 40}, {"name": "Pro", "fee": 19}]}`)
	w.nextDay()
	equal(t, "the moves", w.moves("shop/*"), "shop/api: plans · Pro · fee 15>19; shop/post: Up to 2 kg · Fee €10.50>€11.50; shop/post: Up to 1 kg · Fee >€8.50")
	holds(t, w.ok("brief", "shop/p*"), "1 candidate", "€10.50 → €11.50")
	w.fails([]string{"diff", "shops/*"}, "no source")
}

func TestAnyTwoTextsCanBeCompared(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.settled("a")
	w.watch("app", "manual = true")
	var times []string
	for fee := range 3 {
		w.site.text("a", fmt.Sprintf("Fee %d for a", fee+2))
		w.nextDay()
		w.ok("attest", "app", "--scope", "fees", "--result", "ok", "--text", fmt.Sprintf("Fee: $%d", fee+2))
		times = append(times, w.clock.Now().Format(time.RFC3339))
	}
	equal(t, "between two times", w.moves("a", "--from", times[0], "--to", times[1]), "a: Fee … for a 2>3")
	equal(t, "from a time until now", w.moves("a", "--from", times[1]), "a: Fee … for a 3>4")
	equal(t, "from the accepted text", w.moves("a", "--to", times[0]), "a: Fee … for a 1>2")
	equal(t, "between two pastes", w.moves("app", "--from", times[0]), "app: Fee $2>$4")
	holds(t, w.ok("diff", "a", "--from", w.status("a").Candidate.Version.Short(), "--to", "accepted"), "- Fee 4 for a\n+ Fee 1 for a")
	holds(t, w.call("diff", "--from", times[0]).stderr, "one source")
}

func TestOnePageOfASiteCanBeCompared(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	w.legalSite()
	w.run()
	w.accept("legal")
	w.site.html("legal/prices", "<p>The fee is 12 a month.</p>")
	w.site.html("legal/terms", "<p>All disputes go to arbitration.</p>")
	w.nextDay()
	shown := w.ok("diff", "legal", "--page", "/legal/terms")
	holds(t, shown, "arbitration", "on 2 pages")
	lacks(t, shown, "12 a month")
	holds(t, w.call("diff", "legal", "--page", "/legal/term").stderr, "no page")
}

func TestAdviceToIgnoreNeedsTwoRequests(t *testing.T) {
	t.Parallel()
	w := newLocal(t)
	var requests, limit atomic.Int32
	w.site.handle("a", func(reply http.ResponseWriter, _ *http.Request) {
		n := requests.Add(1)
		fmt.Fprintf(reply, "Requests per minute: %d\nVisitors today: %d\nSeats left: %d\n", 600-limit.Load(), n, 100-n)
	})
	w.watch("a", "[[claim]]\nid = 'seats'\nsays = '99'\npattern = 'Seats left: (\\d+)'")
	w.run()
	w.accept("a")
	limit.Add(1)
	w.nextDay()
	lacks(t, w.ok("diff"), "ignore")
	limit.Add(1)
	w.nextDay()
	holds(t, w.ok("diff"), "ignore = [\n    '^Visitors today: \\d[\\d.,]*$',\n  ]")
}
