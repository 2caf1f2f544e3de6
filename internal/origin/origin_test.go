package origin

import (
	"fmt"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"https://bot@forge.example:8443/team/archive.git": "https bot forge.example:8443 /team/archive.git",
		"git@forge.example:team/archive.git":              "ssh git forge.example team/archive.git",
		"forge.example:123/archive":                       "ssh  forge.example 123/archive",
		"git+ssh://git@forge.example:2222/~/archive":      "ssh git forge.example:2222 ~/archive",
		"file:///srv/archive.git":                         "file   /srv/archive.git",
	} {
		u, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(u.Scheme, " ", u.User.Username(), " ", u.Host, " ", u.Path); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{"", "https://", "https://user:password@bad host/"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
