package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t testing.TB, root, file, text string) {
	t.Helper()
	name := filepath.Join(root, file)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func loadDir(t testing.TB, root string) *Config {
	t.Helper()
	files, err := ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	return Load(files)
}

func TestReadDirFindsSourcesHoweverTheyAreNamed(t *testing.T) {
	root := t.TempDir()
	same(t, "an empty archive", validIDs(loadDir(t, root)), nil)
	for _, file := range []string{"a.toml", "deep/er/b.TOML", "Cafe\u0301 M.toml", "[x].toml", "README.md", "._a.toml", ".#a.toml", "a.toml~"} {
		write(t, root, "sources/"+file, urlLine)
	}
	write(t, root, "other.toml", "not TOML")
	write(t, root, "Fineprint.toml", "max_pulls = 3")
	c := loadDir(t, root)
	same(t, "problems", c.Problems, nil)
	same(t, "ids", validIDs(c), []string{"Café M", "[x]", "a", "deep/er/b"})
	same(t, "file", c.Source("deep/er/b").File, "sources/deep/er/b.TOML")
	same(t, "settings", c.Settings.MaxPulls, 3)
	existing, _ := c.Taken("CAFÉ m")
	same(t, "taken", existing, "Café M")
}

func TestLinksAreReportedAndNeverFollowed(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	write(t, outside, "secret.toml", "hunter2 = 1")
	write(t, root, "sources/good.toml", urlLine)
	link := func(target, name string) {
		if err := os.Symlink(target, filepath.Join(root, name)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	link(filepath.Join(outside, "secret.toml"), "sources/file.toml")
	link("nowhere", "sources/dangling.toml")
	link(outside, "sources/folder")
	c := loadDir(t, root)
	same(t, "valid", validIDs(c), []string{"good"})
	same(t, "invalid", c.Invalid, []string{"dangling", "file"})
	if said := fmt.Sprint(c.Problems); strings.Count(said, "is a link") != 3 || strings.Contains(said, "hunter2") {
		t.Error(said)
	}

	link(filepath.Join(outside, "secret.toml"), SettingsFile)
	c = loadDir(t, root)
	if !c.SettingsBroken || c.Sources != nil || strings.Contains(fmt.Sprint(c.Problems), "hunter2") {
		t.Errorf("linked settings: %+v", c)
	}

	root = t.TempDir()
	link(outside, Dir)
	if _, err := ReadDir(root); err == nil {
		t.Error("a linked sources folder passed for a folder")
	}
}

func TestAnUnreadableFileIsInvalidNotRemoved(t *testing.T) {
	c := Load([]File{{Path: "sources/a.toml", Err: os.ErrPermission}})
	same(t, "invalid", c.Invalid, []string{"a"})
	same(t, "problem", fmt.Sprint(c.Problems), "[sources/a.toml: permission denied]")
}

func TestNamesThatCannotBeIDs(t *testing.T) {
	c := load("sources/Terms.toml", urlLine, "sources/terms.toml", urlLine, "sources/é.toml", urlLine, "sources/e\u0301.toml", urlLine,
		"sources/a.toml", urlLine, "sources/a.txt/b.toml", urlLine, "sources/nul.toml", urlLine, "sources/a.toml.txt", urlLine)
	same(t, "valid", validIDs(c), []string{"a"})
	same(t, "invalid", c.Invalid, []string{"Terms", "terms", "é"})
	same(t, "problems", len(c.Problems), 7)

	for _, c := range []*Config{load(SettingsFile, "", "FINEPRINT.toml", ""), load("fineprint.toml.txt", "")} {
		same(t, "settings in doubt", c.SettingsBroken, true)
	}
}

func BenchmarkReadAndLoad(b *testing.B) {
	for _, n := range []int{500, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			root := b.TempDir()
			write(b, root, SettingsFile, "[defaults]\ntimezone = 'Europe/Berlin'\n[[rule]]\nmatch = 'host1*/**'\nlabels = 'legal'\n")
			for i := range n {
				draft := Draft{URL: fmt.Sprintf("https://host%d.example/page%d", i/10, i), Anchor: "Terms of service", Select: []string{"main .terms"}}
				write(b, root, Path(DefaultID(draft.URL)), string(draft.TOML()))
			}
			for b.Loop() {
				if c := loadDir(b, root); len(c.Sources) != n {
					b.Fatal(c.Problems)
				}
			}
		})
	}
}

func TestASourceWithTheWrongEndingIsNamed(t *testing.T) {
	for _, name := range []string{"terms", "partner.example", "terms.tml", "terms.yaml", "terms.toml.txt"} {
		refused(t, "does not end in .toml", "sources/"+name, urlLine)
	}
	same(t, "problems", load("sources/README.md", urlLine, "sources/a.toml~", urlLine, "sources/.gitkeep", "", "sources/logo.png", "\x89PNG").Problems, nil)
}
