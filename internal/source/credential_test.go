package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestCredentials(t *testing.T) {
	const table, host, env = "[[credential]]\n", "host = 'API.Partner.example.'\n", "env = 'FINEPRINT_SECRET_PARTNER'\n"
	c := load(SettingsFile, table+host+env+table+host+env+"header = 'x-api-key'")
	same(t, "problems", c.Problems, nil)
	same(t, "credentials", c.Settings.Credentials, []Credential{
		{"api.partner.example", "Authorization", "FINEPRINT_SECRET_PARTNER"}, {"api.partner.example", "X-Api-Key", "FINEPRINT_SECRET_PARTNER"},
	})

	for text, want := range map[string]string{
		env:                           "no host",
		host:                          "no env",
		host + "env = 'GITHUB_TOKEN'": "starts with FINEPRINT_SECRET",
		host + "env = 'hunter2'":      "starts with FINEPRINT_SECRET",
		host + env + "header = 'Authorization: hunter2'": "not the name of a header",
		host + env + "value = 'hunter2'":                 "unknown key",
		env + "host = '*.partner.example'":               "wildcard",
	} {
		refused(t, want, SettingsFile, table+text)
		c := load(SettingsFile, table+text)
		if c.Settings.Credentials != nil || strings.Contains(fmt.Sprint(c.Problems), "hunter2") {
			t.Errorf("%q is used or repeated: %v, %v", text, c.Settings.Credentials, c.Problems)
		}
	}
	refused(t, "belongs in fineprint.toml", "sources/a.toml", urlLine+table+host+env)
}
