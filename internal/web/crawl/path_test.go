package crawl_test

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fineprint.example/fineprint/internal/rig"
	"fineprint.example/fineprint/internal/web/crawl"
)

func pagePath(target string) string {
	u, err := url.Parse(origin + target)
	if err != nil {
		panic(err)
	}
	return crawl.PagePath(u)
}

// The paths are part of a site's version: a change here shows every page as removed and new.
func TestPagePaths(t *testing.T) {
	for target, want := range map[string]string{
		"":                            "index.txt",
		"/legal/":                     "legal/index.txt",
		"/legal/terms":                "legal/terms.txt",
		"/legal/%74erms?utm_id=1#top": "legal/terms.txt",
		"/a/../../v1.2/__init__.html": "v1.2/__init__.html.txt",
		"/legal/index":                "legal/index+1bc04b5291c26a46.txt",
		"/Über/AGB":                   "uber+1adab424fdeae128/agb+ef0fe873bb684727.txt",
		"/list?page=2":                "list-page-2+44faca8dfffec1c7.txt",
		"/規約":                         "page+9bba65186801ab99.txt",
	} {
		if got := pagePath(target); got != want {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
}

// awkward holds parts of a path that each name something else to a server.
var awkward = []string{
	"", "a", "A", "a.", "a%20", "a.txt", "a.txt.txt", "index", "index.txt", "Index", ".git", ".GIT", "git~1", ".gitmodules", ".g%E2%80%8Cit", "...",
	"..%2F..", "..%5C..", "con", "nul.html", "com1", "-rf", "a:b", "a*", "%00", "%0A", "%FF", "%C3%A9", "e%CC%81", "%D0%B0", "page", "a+b",
	strings.Repeat("x", 110), strings.Repeat("x", 300), strings.Repeat("x", 301),
}

func TestPathsAreSafeAndDistinct(t *testing.T) {
	portable := regexp.MustCompile(`^([a-z0-9_]([a-z0-9_.+-]*[a-z0-9_+-])?/)*[a-z0-9_][a-z0-9_.+-]*\.txt$`)
	device := regexp.MustCompile(`(^|/)(con|prn|aux|nul|com\d|lpt\d)[./]`)
	owners := map[string]string{}
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			target := "/" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(awkward), 1, 3).Draw(t, "parts"), "/") +
				rapid.SampledFrom([]string{"", "?a", "?A", "?a=/"}).Draw(t, "query")
			path := pagePath(target)
			if !portable.MatchString(path) || device.MatchString(path) || len(path) > 120 || strings.Contains(path, ".txt/") {
				t.Fatalf("%s gives %s", target, path)
			}
			if owner, taken := owners[path]; taken && owner != target {
				t.Fatalf("%s and %s share %s", owner, target, path)
			}
			owners[path] = target
		}
	})
}

func TestGitTakesEveryPath(t *testing.T) {
	git, dir := rig.Need(t, "git"), t.TempDir()
	run := func(args ...string) string {
		command := exec.Command(git, append([]string{"-C", dir, "-c", "core.protectNTFS=true", "-c", "core.protectHFS=true"}, args...)...)
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
		return string(out)
	}
	run("init", "-q")
	for _, part := range awkward {
		for _, target := range []string{"/" + part, "/" + part + "/x"} {
			file := filepath.Join(dir, pagePath(target))
			if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, nil, 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	run("add", "--force", ".")
	run("write-tree")
	run("fsck", "--strict")
	if got := strings.Count(run("ls-files"), "\n"); got != 2*len(awkward) {
		t.Errorf("git holds %d files, want %d", got, 2*len(awkward))
	}
}
