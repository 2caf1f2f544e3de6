package crawl_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"fineprint.example/fineprint/internal/rig"
)

// pythonDocs is where Debian's python3-doc puts its site.
const pythonDocs = "/usr/share/doc/python3/html"

func TestAGeneratedDocumentationSite(t *testing.T) {
	files, _ := filepath.Glob(pythonDocs + "/tutorial/*.html")
	if len(files) == 0 {
		rig.Missing(t, "python3-doc")
	}
	s := newSite(t, "/tutorial/")
	var banner atomic.Bool
	// serve answers with a file of the site, to whose main part extra is added.
	serve := func(target, file, extra string) {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		s.route(target, func(w http.ResponseWriter, _ *http.Request) {
			added := extra
			if banner.Load() {
				added += "<p>This version is no longer maintained.</p>"
			}
			fmt.Fprint(w, strings.Replace(string(data), "</h1>", "</h1>"+added, 1))
		})
	}
	const folder = pythonDocs + "/tutorial/"
	for _, file := range files {
		serve(strings.TrimPrefix(file, pythonDocs), file, "")
	}
	serve("/tutorial/", folder+"index.html", "")
	if o := s.crawl(); len(o.Text) != len(files) || len(o.Site.Notes) > 0 {
		t.Fatalf("found %q with the notes %q, want %d pages", o.findings, o.Site.Notes, len(files))
	}
	s.want("")

	serve("/tutorial/classes.html", folder+"classes.html", `<p>See the <a href="fees.html">fees</a>.</p>`)
	s.page("/tutorial/fees.html")
	s.status("/tutorial/venv.html", http.StatusNotFound)
	s.status("/tutorial/modules.html", http.StatusBadGateway)
	s.want("~/tutorial/classes.html +/tutorial/fees.html -/tutorial/venv.html !/tutorial/modules.html:http_status")

	before := s.texts
	banner.Store(true)
	o := s.crawl()
	for _, page := range o.Text {
		rest := strings.Replace(page.Text, "This version is no longer maintained.\n", "", 1)
		if rest != before[page.Path] || (rest == page.Text) != (page.Path == "tutorial/fees.html.txt") {
			t.Errorf("%s did not change by exactly the banner", page.Path)
		}
	}
	if len(o.Text) != len(files)-1 || !slices.Contains(o.findings, "!/tutorial/modules.html:http_status") {
		t.Errorf("found %q", o.findings)
	}
}

// BenchmarkThousandPages crawls 1,000 pages of 60 KB with 100 links each. The server's work is part of the figure.
func BenchmarkThousandPages(b *testing.B) {
	s := newSite(b, "/docs/")
	s.rules.MaxPages = 1000
	prose := strings.Repeat(`<p class="clause">Either party may end the <em>agreement</em> by notice in writing, within 14 days.</p>`, 550)
	for n := range 1000 {
		var links []string
		for step := range 100 {
			links = append(links, fmt.Sprint("/docs/page", (n*31+step)%999+1))
		}
		target := strings.TrimSuffix(fmt.Sprint("/docs/page", n), "page0")
		head, tail, _ := strings.Cut(document(target, links...), "</main>")
		s.route(target, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, head+prose+"</main>"+tail) })
	}
	b.ReportAllocs()
	for b.Loop() {
		s.last, s.texts = nil, nil
		if o := s.crawl(); len(o.Text) != 1000 {
			b.Fatalf("%d pages were read", len(o.Text))
		}
	}
}
