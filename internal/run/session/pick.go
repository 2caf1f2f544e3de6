package session

import (
	"strings"

	"fineprint.example/fineprint/internal/record"
)

// Pick names one exact version of a source, by a prefix of it.
type Pick struct {
	ID      string         `json:"id"`
	Version record.Version `json:"version"`
}

// Is reports whether the pick names a version.
func (p Pick) Is(version record.Version) bool {
	return strings.HasPrefix(string(version), string(p.Version))
}
