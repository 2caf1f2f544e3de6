package words

import (
	"net/url"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/diff"
)

// Pages holds the address of each page of a site, by its path.
type Pages map[string]string

func PagesOf(site *record.Site) Pages {
	links := Pages{}
	if site != nil {
		for _, page := range site.Pages {
			links[page.Path] = page.URL
		}
	}
	return links
}

// Name spells a page as its address does, where that is known. It is not escaped.
func (s Pages) Name(path string) string {
	address, err := url.Parse(s[path])
	if err != nil || address.Path == "" {
		return PageName(path)
	}
	return Short(strings.TrimSuffix(address.Path+"?"+address.RawQuery, "?"))
}

func StatusLabel(status diff.Status) string {
	return strings.ToUpper(string(status[:1])) + string(status[1:])
}

// Whereabouts says what a value belongs to.
func (s Pages) Whereabouts(v diff.Move) string {
	where := v.Label
	if v.Path != "" {
		where += " (" + s.Name(v.Path) + Pick(v.Count > 1, " and "+Count(v.Count-1, "other place"), "") + ")"
	} else if v.Count > 1 {
		where += " (in " + Count(v.Count, "place") + ")"
	}
	return strings.TrimSpace(where)
}

// PageName returns what people call a site's page, given its file: "/legal/terms" for "legal/terms.txt". It is
// not escaped.
func PageName(path string) string {
	parts := strings.Split(strings.TrimSuffix(path, ".txt"), "/")
	if last := len(parts) - 1; parts[last] == "index" {
		parts[last] = ""
	}
	for i, part := range parts {
		// What follows a plus sign only keeps files apart, unless nothing of the address could be spelled.
		if readable, _, _ := strings.Cut(part, "+"); readable != "page" {
			parts[i] = readable
		}
	}
	return Short("/" + strings.Join(parts, "/"))
}
