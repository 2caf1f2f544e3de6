package crawl_test

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func entries(root, element string, targets []string) string {
	var text strings.Builder
	text.WriteString(`<?xml version="1.0" encoding="UTF-8"?><` + root + ` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
	for _, target := range targets {
		text.WriteString("<" + element + "><loc>" + origin + target + "</loc></" + element + ">\n")
	}
	return text.String() + "</" + root + ">"
}

func urlset(targets ...string) string { return entries("urlset", "url", targets) }
func index(targets ...string) string  { return entries("sitemapindex", "sitemap", targets) }

func packed(text string) string {
	var out strings.Builder
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	w.Close()
	return out.String()
}

// mapped returns a site whose start page links to /d/linked, and on which no link leads to /d/a or /d/b?x=1&y=2.
func mapped(t *testing.T) *site {
	s := newSite(t, "/d/")
	s.page("/d/", "linked")
	for _, target := range []string{"/d/linked", "/d/a", "/d/b?x=1&y=2", "/other"} {
		s.page(target)
	}
	return s
}

func TestTheFormsOfASitemap(t *testing.T) {
	plain := urlset("/d/a", "/d/b?x=1&amp;y=2", "/other")
	for name, files := range map[string]map[string]string{
		"at the usual place":  {"/sitemap.xml": plain},
		"named by robots.txt": {"/robots.txt": "Sitemap: " + origin + "/one\nSitemap: /two\nSitemap: /gone", "/one": urlset("/d/a"), "/two": plain, "/sitemap.xml": urlset("/d/linked")},
		"on a sister host":    {"/robots.txt": "Sitemap: http://static.partner.example/map", "static.partner.example/map": plain},
		"an index and gzip":   {"/sitemap.xml": index("/sitemap.xml", "/map.xml.gz"), "/map.xml.gz": packed(plain)},
		"plain text":          {"/sitemap.xml": "\ufeff" + origin + "/d/a\r\n\r\n" + origin + "/d/b?x=1&y=2\r\n"},
		"as people write it": {"/sitemap.xml": "\ufeff\n<?xml version='1.0' encoding='ISO-8859-1'?><!-- \xe4 --><s:urlset><s:url><s:loc>\n <![CDATA[" + origin +
			"/d/a]]>\n</s:loc><image:image><image:loc>/d/linked</image:loc></image:image></s:url><s:url><s:loc>/d/b?x=1&y=2</s:loc></s:url></s:urlset>"},
	} {
		t.Run(name, func(t *testing.T) {
			s := mapped(t)
			for target, body := range files {
				s.file(target, body)
			}
			s.want("+/d/ +/d/a +/d/b?x=1&y=2")
		})
	}
}

func TestLinksStandInWhereSitemapsListNothing(t *testing.T) {
	for _, body := range []string{urlset("/other"), urlset("/d/"), document("the home page"), ""} {
		s := mapped(t)
		s.file("/sitemap.xml", body)
		s.want("+/d/ +/d/linked")
	}
	s := mapped(t)
	s.file("/robots.txt", "Sitemap: http://other.example/map")
	s.file("other.example/map", urlset("/d/a"))
	s.want("+/d/ +/d/linked", "A sitemap on another host")
	s.source.Request.AllowHosts = []string{"other.example"}
	s.want("+/d/a -/d/linked")
}

func TestASitemapThatFailsRemovesNothing(t *testing.T) {
	const note = "The sitemap " + origin + "/sitemap.xml was not read"
	s := mapped(t)
	whole := urlset("/d/linked", "/d/a")
	s.file("/sitemap.xml", whole)
	s.want("+/d/ +/d/a +/d/linked")
	s.status("/sitemap.xml", http.StatusServiceUnavailable)
	s.want("", note)
	s.file("/sitemap.xml", strings.Split(whole, "\n")[0])
	s.want("", note)
	s.status("/sitemap.xml", http.StatusForbidden)
	s.want("")
	s.file("/sitemap.xml", urlset("/d/linked"))
	s.want("-/d/a")
}

func TestASitemapOf50MBIsPassedOver(t *testing.T) {
	huge := strings.Repeat(urlset("/d/a"), 50_000_000/len(urlset("/d/a")))
	for _, body := range []string{huge, packed(huge)} {
		s := mapped(t)
		s.file("/sitemap.xml", body)
		if o := s.want("+/d/ +/d/linked", "The sitemap"); !strings.Contains(strings.Join(o.Site.Notes, ""), "larger than max_bytes") {
			t.Errorf("the notes are %q", o.Site.Notes)
		}
	}
}

func TestASitemapFullOfDeadAddressesEnds(t *testing.T) {
	s := mapped(t)
	dead := make([]string, 60_000)
	for n := range dead {
		dead[n] = fmt.Sprint("/d/dead", n)
	}
	s.file("/sitemap.xml", urlset(dead...))
	if o := s.want("+/d/", "1 of ", "The site has more than 50000 addresses", "More than 124 addresses led to no page"); len(o.asked) > 150 {
		t.Errorf("%d requests", len(o.asked))
	}
}

func TestTheShallowestListedPagesGetThePlaces(t *testing.T) {
	s := mapped(t)
	s.rules.MaxPages = 2
	s.file("/sitemap.xml", urlset("/d/0/deep", "/d/linked", "/d/a"))
	s.want("+/d/ +/d/a", "2 of 4 pages")
}

func TestAFeedListsPagesAndLosesNone(t *testing.T) {
	for name, feed := range map[string]string{
		"RSS":     `<rss><channel><link>/d/home</link><item><link>%s</link><atom:link rel="self" href="/d/self"/></item></channel></rss>`,
		"RSS 1.0": `<rdf:RDF><channel><link>/d/home</link></channel><item><link> %s </link></item></rdf:RDF>`,
		"Atom":    `<feed><link href="/d/home"/><entry><link href="%s"/><link href="/d/edit" rel="edit"/></entry></feed>`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "/d/")
			s.fallback = func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, document(r.URL.Path)) }
			s.page("/d/", "linked")
			s.file("/robots.txt", "Sitemap: /feed")
			s.file("/feed", fmt.Sprintf(feed, origin+"/d/first"))
			s.want("+/d/ +/d/first +/d/linked")
			s.file("/feed", fmt.Sprintf(feed, origin+"/d/second"))
			s.want("+/d/second")
			s.status("/d/first", http.StatusNotFound)
			s.want("-/d/first")
		})
	}
}

func TestDocumentsAreFoundBesideASitemap(t *testing.T) {
	s := newSite(t, "/d/")
	s.fallback = func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, document(r.URL.Path)) }
	s.status("/robots.txt", http.StatusNotFound)
	s.page("/d/", "sla.PDF#page=2", "unlisted")
	s.page("/d/a", "fees.xlsx?v=1", "terms.docx", "/outside.pdf")
	s.file("/sitemap.xml", urlset("/d/a"))
	s.status("/d/terms.docx", http.StatusForbidden)
	s.want("+/d/ +/d/a +/d/sla.PDF +/d/fees.xlsx?v=1 !/d/terms.docx:access_denied")
	s.page("/d/", "scan.pdf")
	s.file("/d/scan.pdf", "GIF89a")
	s.want("-/d/sla.PDF !/d/scan.pdf:unsupported_type !/d/terms.docx:access_denied")
}
