package record

import (
	"reflect"
	"time"
)

// Rules are the keys of a source that decide which text a reply gives. An empty list is nil.
type Rules struct {
	Select     []string `json:"select,omitempty"`
	Exclude    []string `json:"exclude,omitempty"`
	From       string   `json:"from,omitempty"`
	Until      string   `json:"until,omitempty"`
	Ignore     []string `json:"ignore,omitempty"`
	KeepChrome bool     `json:"keep_chrome,omitempty"`
	Links      bool     `json:"links,omitempty"`
	Query      string   `json:"query,omitempty"`
	Follow     string   `json:"follow,omitempty"`
	Render     bool     `json:"render,omitempty"`
	Crawl      *Crawl   `json:"crawl,omitempty"` // nil unless scope is "site"
}

// Equal reports whether both would read any reply alike.
func (r Rules) Equal(other Rules) bool { return reflect.DeepEqual(r, other) }

// Crawl is the extent of a site.
type Crawl struct {
	PathPrefix   string   `json:"path_prefix"`
	MaxPages     int      `json:"max_pages"`
	IncludePaths []string `json:"include_paths,omitempty"`
	ExcludePaths []string `json:"exclude_paths,omitempty"`
	IgnoreQuery  bool     `json:"ignore_query,omitempty"`
}

// Policy holds the keys of a source that decide whether its claims are confirmed. The ledger keeps a copy, so
// that it can answer for any past day by the settings of that day.
type Policy struct {
	ReviewWithin  Seconds `json:"review_within"`
	FreshFor      Seconds `json:"fresh_for"`
	CheckValidFor Seconds `json:"check_valid_for"`
	Manual        bool    `json:"manual,omitempty"`
	// TellOnly is set by review = false: changes are told and kept, and nobody is asked to accept them.
	TellOnly bool `json:"tell_only,omitempty"`
}

// Seconds is a duration as the archive writes it.
type Seconds int64

// Duration converts s.
func (s Seconds) Duration() time.Duration { return time.Duration(s) * time.Second }
