package session

import (
	"encoding/json"
	"strings"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/source"
	"fineprint.example/fineprint/internal/text/extract"
)

// settingsKeys returns, for each source that has a file, what stands for all that bears on reading it.
func settingsKeys(config *source.Config) map[string]string {
	const length = 16
	keys := make(map[string]string, len(config.Sources))
	for _, src := range config.Sources {
		settings, _ := json.Marshal(struct { // plain data always encodes
			URL, Anchor         string
			MinChars, Extractor int
			Rules               *record.Rules
			Request             *source.Request
		}{src.URL, src.Anchor, src.MinChars, extract.Revision, &src.Rules, &src.Request})
		keys[src.ID] = record.Sum(settings)[:length]
	}
	for _, id := range config.Invalid {
		keys[id] = record.Sum([]byte(Invalid(config, id).Message()))[:length]
	}
	return keys
}

func Invalid(config *source.Config, id string) *record.Failure {
	var details []string
	for _, problem := range config.ProblemsOf(id) {
		details = append(details, problem.Error()+".")
	}
	return &record.Failure{Reason: record.ReasonInvalidSource, Detail: strings.Join(details, " ")}
}
