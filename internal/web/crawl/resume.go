package crawl

import (
	"net/url"
	"slices"
	"strings"
)

// An entry of Site.Resume is one of these words, a space and an address.
const (
	sitemapRead   = "sitemap-read" // kept so that indexes which name each other come to an end
	sitemapToRead = "sitemap"
	pageListed    = "listed" // a page of a site that has sitemaps
	pageLinked    = "linked" // a page whose links are followed
)

// suspend returns what a crawl that was cut has yet to read.
func (c *crawler) suspend() []string {
	var entries []string
	add := func(word string, addresses []string) {
		for _, address := range addresses {
			entries = append(entries, word+" "+address)
		}
	}
	watched := c.unfinished(c.watched)
	if c.sitemapsRead < len(c.sitemaps) {
		add(sitemapRead, c.sitemaps[:c.sitemapsRead])
		add(sitemapToRead, c.sitemaps[c.sitemapsRead:])
	} else {
		watched = append(watched, c.unreached()...)
	}
	word := pageListed
	if c.byLinks {
		word = pageLinked
	}
	add(word, watched)
	waiting := c.waiting()
	room := max(c.job.Source.Rules.Crawl.MaxPages-len(c.pages), 0) + spareRequests
	add(word, waiting[:min(len(waiting), room)])
	return entries
}

// resume is the inverse of suspend. It reports whether there was a crawl to go on with.
func (c *crawler) resume() bool {
	previous := c.job.Previous
	if previous == nil || len(previous.Resume) == 0 || previous.Origin != c.scope.origin {
		return false
	}
	for _, entry := range previous.Resume {
		switch word, address, _ := strings.Cut(entry, " "); word {
		case sitemapRead:
			c.sitemapsRead++
			fallthrough
		case sitemapToRead:
			c.sitemaps = append(c.sitemaps, address)
		default:
			c.byLinks = word == pageLinked
			if u, err := url.Parse(address); err == nil && (c.pages[address] != nil || c.scope.holds(u)) {
				c.reach(address)
			}
		}
	}
	if len(c.sitemaps) == 0 {
		for _, address := range c.unreached() {
			c.reached[address], c.finished[address] = true, true
		}
	}
	if len(previous.Notes) > 1 {
		c.notes = slices.Clone(previous.Notes[1:]) // the first says how far it had come
	}
	c.overdue = true
	return true
}
