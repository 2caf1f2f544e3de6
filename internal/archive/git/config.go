package git

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/gcfg"
)

// config is Git settings in the order read: a later one overrides an earlier one.
type config []setting

type setting struct{ section, subsection, key, value string }

// loadConfig returns the settings that git would use in a work tree. The machine's and the user's files give what they can.
func loadConfig(commonDir, gitDir string) (config, error) {
	var c config
	home, _ := os.UserHomeDir()
	var files []string
	if !truthy(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		files = append(files, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		files = append(files, global)
	} else if home != "" {
		xdg := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		files = append(files, filepath.Join(xdg, "git", "config"), filepath.Join(home, ".gitconfig"))
	}
	for _, file := range files {
		_ = c.read(file, gitDir, 0)
	}
	err := c.read(filepath.Join(commonDir, "config"), gitDir, 0)
	if err == nil && truthy(c.get("extensions", "worktreeconfig")) {
		err = c.read(filepath.Join(gitDir, "config.worktree"), gitDir, 0)
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		name := os.Getenv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if first, last := strings.Index(name, "."), strings.LastIndex(name, "."); first > 0 {
			c.add(name[:first], name[min(first+1, last):last], name[last+1:], os.Getenv("GIT_CONFIG_VALUE_"+strconv.Itoa(i)))
		}
	}
	return c, err
}

func (c *config) add(section, subsection, key, value string) {
	*c = append(*c, setting{strings.ToLower(section), subsection, strings.ToLower(key), value})
}

// read adds a file, if it exists, and the files that it includes.
func (c *config) read(file, gitDir string, depth int) error {
	const maxDepth = 10
	data, err := readOptional(file)
	if err != nil || depth > maxDepth {
		return err
	}
	text := bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))
	err = gcfg.ReadWithCallback(text, func(section, subsection, key, value string, blank bool) error {
		if key == "" {
			return nil
		}
		if blank {
			value = "true"
		}
		c.add(section, subsection, key, value)
		if strings.EqualFold(key, "path") && (strings.EqualFold(section, "include") ||
			strings.EqualFold(section, "includeif") && matchesGitDir(subsection, filepath.Dir(file), gitDir)) {
			return c.read(resolve(filepath.Dir(file), expandHome(value)), gitDir, depth+1)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// matchesGitDir evaluates the "gitdir:" conditions of includeIf, for a file in dir.
func matchesGitDir(condition, dir, gitDir string) bool {
	test, pattern, _ := strings.Cut(condition, ":")
	pattern, gitDir = filepath.ToSlash(expandHome(pattern)), filepath.ToSlash(gitDir)
	if rest, ok := strings.CutPrefix(pattern, "./"); ok {
		pattern = filepath.ToSlash(dir) + "/" + rest
	} else if !filepath.IsAbs(pattern) {
		pattern = "**/" + pattern
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	return test == "gitdir" && doublestar.MatchUnvalidated(pattern, gitDir) ||
		test == "gitdir/i" && doublestar.MatchUnvalidated(strings.ToLower(pattern), strings.ToLower(gitDir))
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

// get takes section and key in lower case.
func (c config) get(section, key string) string {
	for _, s := range slices.Backward(c) {
		if s.section == section && s.subsection == "" && s.key == key {
			return s.value
		}
	}
	return ""
}

func truthy(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

func (c config) partial() bool {
	return c.get("extensions", "partialclone") != "" || slices.ContainsFunc(c, func(s setting) bool {
		return s.section == "remote" && s.key == "promisor" && truthy(s.value)
	})
}

// checkFormat refuses a repository that we would misread or damage.
func (c config) checkFormat() error {
	if format := c.get("extensions", "objectformat"); format != "" && format != "sha1" {
		return errSHA256
	}
	if storage := c.get("extensions", "refstorage"); storage != "" && storage != "files" {
		return errors.New("the repository keeps its refs in a reftable, which is not supported; run git refs migrate --ref-format=files")
	}
	version, _ := strconv.Atoi(c.get("core", "repositoryformatversion"))
	if version > 1 {
		return fmt.Errorf("repository format %d is not supported", version)
	}
	known := []string{"noop", "noop-v1", "objectformat", "refstorage", "partialclone", "preciousobjects", "worktreeconfig", "relativeworktrees"}
	for _, s := range c {
		if version == 1 && s.section == "extensions" && !slices.Contains(known, s.key) {
			return fmt.Errorf("the Git extension %s is not supported; use a plain clone", s.key)
		}
	}
	return nil
}

var errSHA256 = errors.New("SHA-256 repositories are not supported; use one made with git init --object-format=sha1")
