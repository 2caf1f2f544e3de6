package stories

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/rig"
)

// keptYear names a folder in which the benchmark keeps its archives, which take minutes to make, and finds them again.
const keptYear = "STORIES_YEAR_DIR"

const (
	historySources = 1000
	historyDays    = 365
)

func historyID(n int) string { return fmt.Sprintf("partner-%03d/terms-%d", n/10, n%10) }

// BenchmarkHistory asks an archive of 1,000 sources about its year of daily runs, each command in a process of its own.
func BenchmarkHistory(b *testing.B) {
	root := cmp.Or(os.Getenv(keptYear), b.TempDir())
	written := keptOrMade(b, filepath.Join(root, "written"), func(dir string) { must(b, os.CopyFS(dir, os.DirFS(yearOfRuns(b).dir))) })
	collected := keptOrMade(b, filepath.Join(root, "collected"), func(dir string) {
		must(b, os.CopyFS(dir, os.DirFS(written)))
		rig.Git(b, dir, "gc", "-q")
	})

	now := newClock()
	midyear := now.Now().Add(historyDays / 2 * day).Format(time.DateOnly)
	now.pass((historyDays + 1) * day)
	id := historyID(historySources / 2)
	for _, dir := range []string{written, collected} {
		w := &world{t: b, clock: now, dir: dir}
		for _, command := range []struct {
			name string
			args []string
			says string
		}{
			{"status", []string{"status"}, id},
			{"status-at", []string{"status", "--at", midyear}, id},
			{"log", []string{"log"}, id},
			{"log-id", []string{"log", id}, "accepted"},
			{"log-csv", []string{"log", "--csv"}, id},
			{"show-at", []string{"show", id, "--at", midyear}, "The fee for " + id},
			{"search-rare", []string{"search", "fee", id}, "1 line in 1 source"},
			{"search-common", []string{"search", "arbitration"}, "in 1,000 sources"},
			{"search-history", []string{"search", "fee", "--history"}, "4,650 lines in 1,000 sources"},
		} {
			b.Run(filepath.Base(dir)+"/"+command.name, func(b *testing.B) {
				var cpu time.Duration
				for b.Loop() {
					cpu += cpuOf(b, w, command.says, command.args...)
				}
				b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
			})
		}
		b.Run(filepath.Base(dir)+"/report", func(b *testing.B) { benchmarkReport(b, w) })
	}
}

// cpuOf runs a command that must say something, and returns the processor time that it took.
func cpuOf(b *testing.B, w *world, says string, args ...string) time.Duration {
	process := w.process(args...)
	out, err := process.Output()
	must(b, err)
	holds(b, string(out), says)
	return process.ProcessState.UserTime() + process.ProcessState.SystemTime()
}

func benchmarkReport(b *testing.B, w *world) {
	site := filepath.Join(b.TempDir(), "site")
	report := func(b *testing.B) time.Duration { return cpuOf(b, w, "index.html", "report", "--out", site) }
	b.Run("first", func(b *testing.B) {
		var cpu time.Duration
		for b.Loop() {
			b.StopTimer()
			must(b, os.RemoveAll(site))
			b.StartTimer()
			cpu += report(b)
		}
		b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
		front := 0
		for _, file := range []string{"index.html", "style.css", "as-of.js", "bar.js", "reader.js", "board.js"} {
			front += len(readText(b, site, file))
		}
		b.ReportMetric(float64(front)/1000, "first-page-kB")
		b.ReportMetric(float64(len(writtenTimes(b, site))), "files")
	})
	b.Run("second", func(b *testing.B) {
		report(b)
		before := writtenTimes(b, site)
		for b.Loop() {
			w.clock.pass(time.Minute)
			report(b)
		}
		b.ReportMetric(float64(len(rewritten(before, writtenTimes(b, site)))), "files-rewritten")
	})
	b.Run("search", func(b *testing.B) {
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(rig.Need(b, "chromium", "google-chrome")),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-proxy-server", true))
		ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
		defer stop()
		ctx, _ = chromedp.NewContext(ctx)
		report(b)
		for _, words := range []string{"arbitration", "the of", "fee " + historyID(historySources/2)} {
			b.Run(words, func(b *testing.B) {
				page := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(site, "search.html")), Fragment: "words=" + words}
				must(b, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
				for b.Loop() {
					must(b, chromedp.Do(ctx, chromedp.Navigate(page.String()), chromedp.WaitVisible("#results section"), chromedp.Navigate("about:blank")))
				}
			})
		}
	})
}

// writtenTimes returns when each file below a folder was written.
func writtenTimes(t testing.TB, dir string) map[string]time.Time {
	times := map[string]time.Time{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			times[path] = info.ModTime()
		}
		return err
	}))
	return times
}

func rewritten(before, after map[string]time.Time) (paths []string) {
	for path, written := range after {
		if !written.Equal(before[path]) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// legalText returns some 40 kB, as real terms have, in paragraphs whose words are as unevenly common as a language's.
func legalText(seed int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	rank := rand.NewZipf(random, 1.25, 2, 30_000)
	common := strings.Fields("the of to and or you any in your we")
	var text strings.Builder
	for text.Len() < 40_000 {
		for range 5 + random.IntN(50) {
			n := int(rank.Uint64())
			if n < len(common) {
				text.WriteString(common[n] + " ")
				continue
			}
			for letters := rand.New(rand.NewPCG(uint64(n), 1)); n > 0; n /= 5 {
				text.WriteString(string("bcdfghlmnprstv"[letters.IntN(14)]) + string("aeiou"[letters.IntN(5)]))
			}
			text.WriteByte(' ')
		}
		text.WriteString("applies.\n")
	}
	return text.String() + "Disputes go to binding arbitration.\n"
}

// keptOrMade returns dir, after build has made it if it is not there. A build that is cut short leaves no dir.
func keptOrMade(b *testing.B, dir string, build func(dir string)) string {
	if _, err := os.Stat(dir); err != nil {
		must(b, os.RemoveAll(dir+".part"))
		build(dir + ".part")
		must(b, os.Rename(dir+".part", dir))
	}
	return dir
}

// yearOfRuns really runs each day. One source in a hundred changes, and is accepted on the same day.
func yearOfRuns(b *testing.B) *world {
	w := newLocal(b)
	show := func(n, fee int) {
		text := fmt.Sprintf("%sThe fee for %s is %d.\n", legalText(n), historyID(n), fee)
		w.site.handle(historyID(n), func(reply http.ResponseWriter, request *http.Request) {
			reply.Header().Set("ETag", fmt.Sprintf(`"%d"`, fee))
			http.ServeContent(reply, request, "terms.txt", time.Time{}, strings.NewReader(text))
		})
	}
	files := map[string]string{}
	for n := range historySources {
		show(n, 0)
		files["sources/"+historyID(n)+".toml"] = w.sourceFile(historyID(n), "")
	}
	w.commit(files)
	w.run()
	w.ok("accept", "--baselines", "--yes")

	const changes = historySources / 100
	for d := 1; d <= historyDays; d++ {
		for i := range changes {
			show(i*100+d%100, d)
		}
		accept := []string{"accept"}
		for id, result := range w.nextDay() {
			if result.Outcome != record.Unchanged {
				accept = append(accept, pick(id, result.Version))
			}
		}
		equal(b, "changes in a day", len(accept)-1, changes)
		w.ok(accept...)
	}
	return w
}
