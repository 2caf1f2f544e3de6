package record

import "time"

// Site is what a crawl leaves for the next one.
type Site struct {
	// Origin is where the site lives, after the start page's redirects.
	Origin string `json:"origin"`
	// Pages are the watched pages, sorted by Path.
	Pages []SitePage `json:"pages"`
	// Found is how many pages are known to exist; it exceeds len(Pages) when the crawl was cut.
	Found int `json:"found"`
	// Notes say which limits the crawl met, such as "25 of 150 pages".
	Notes []string `json:"notes,omitempty"`
	// Resume holds the addresses that a crawl cut by the budget had yet to read.
	Resume []string `json:"resume,omitempty"`
	// Settled is set once a crawl under the present rules ran to its end. Until then, new pages are our doing.
	Settled bool `json:"settled,omitempty"`
	// Behind holds, by path, the revision of the extractor that read a page's text, where that is not the site's own.
	Behind map[string]int `json:"behind,omitempty"`
}

// SitePage is one watched page of a site.
type SitePage struct {
	URL     string    `json:"url"`
	Path    string    `json:"path"`              // as in Page
	Read    time.Time `json:"read,omitzero"`     // its last good read; zero if it never gave text
	Failure *Failure  `json:"failure,omitempty"` // why its last read gave none
}
