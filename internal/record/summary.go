package record

// Summary is the size of a change.
type Summary struct {
	Added   int `json:"added,omitempty"` // lines
	Removed int `json:"removed,omitempty"`
	// Pages holds the paths of the first few pages of a site that moved, of PageCount in all.
	Pages     []string `json:"pages,omitempty"`
	PageCount int      `json:"page_count,omitempty"`
}
