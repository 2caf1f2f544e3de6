package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// config is Git settings in the order read: a later one overrides an earlier one. go-git's parser refuses files that
// git takes, and follows no includes.
type config []setting

// setting has its section and key in lower case.
type setting struct{ section, subsection, key, value string }

// loadConfig returns the settings that git would use in a Git directory.
func loadConfig(commonDir, gitDir string) (config, error) {
	var files []string
	if !truthy(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		files = append(files, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		files = append(files, global)
	} else if home, err := os.UserHomeDir(); err == nil {
		xdg := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		files = append(files, filepath.Join(xdg, "git", "config"), filepath.Join(home, ".gitconfig"))
	}
	r := configReader{gitDir: gitDir}
	// The repository's own file is read first too, since the user's may have conditions on its remotes.
	if err := r.read(filepath.Join(commonDir, "config"), 0); err != nil {
		return nil, err
	}
	r.own, r.config = r.config, nil
	for _, file := range files {
		if err := r.read(file, 0); err != nil && !errors.As(err, new(*fs.PathError)) { // git too passes over what it cannot open
			return nil, err
		}
	}
	r.config = append(r.config, r.own...)
	var err error
	if truthy(r.own.get("extensions", "worktreeconfig")) {
		err = r.read(filepath.Join(gitDir, "config.worktree"), 0)
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		name := os.Getenv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if first, last := strings.Index(name, "."), strings.LastIndex(name, "."); first > 0 {
			r.config = append(r.config, setting{
				strings.ToLower(name[:first]), name[min(first+1, last):last], strings.ToLower(name[last+1:]), os.Getenv("GIT_CONFIG_VALUE_" + strconv.Itoa(i)),
			})
		}
	}
	return r.config, err
}

type configReader struct {
	gitDir      string
	config, own config
}

var (
	configSection = regexp.MustCompile(`^\[([\w.-]+)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\]`)
	configKey     = regexp.MustCompile(`^([A-Za-z][\w-]*)[ \t]*(=?)`)
	configEscape  = regexp.MustCompile(`\\(.)`)
)

// read adds a file, if it exists, and the files that it includes.
func (r *configReader) read(file string, depth int) error {
	const maxDepth = 10
	data, err := readOptional(file)
	if err != nil || depth > maxDepth {
		return err
	}
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	var s setting
	for rest := strings.TrimSpace(text); rest != ""; rest = strings.TrimSpace(rest) {
		if rest[0] == '#' || rest[0] == ';' {
			_, rest, _ = strings.Cut(rest, "\n")
		} else if m := configSection.FindStringSubmatch(rest); m != nil {
			s.section, s.subsection, _ = strings.Cut(strings.ToLower(m[1]), ".")
			s.subsection, rest = cmp.Or(configEscape.ReplaceAllString(m[2], "$1"), s.subsection), rest[len(m[0]):]
		} else if m := configKey.FindStringSubmatch(rest); m != nil {
			if s.key, s.value, rest = strings.ToLower(m[1]), "true", rest[len(m[0]):]; m[2] != "" {
				s.value, rest = cutValue(rest)
			}
			r.config = append(r.config, s)
			if s.key == "path" && (s.section == "include" || s.section == "includeif" && r.holds(s.subsection, filepath.Dir(file))) {
				if err := r.read(resolve(filepath.Dir(file), expandHome(s.value)), depth+1); err != nil {
					return err
				}
			}
		} else {
			return fmt.Errorf("%s:%d is not Git configuration", file, 1+strings.Count(text[:strings.LastIndex(text, rest)], "\n"))
		}
	}
	return nil
}

// cutValue reads a value, with its quotes, escapes and continued lines, up to its end or a comment.
func cutValue(text string) (value, rest string) {
	var out []byte
	kept, quoted := 0, false // what follows the kept bytes is space outside quotes
	for ; text != "" && text[0] != '\n' && (quoted || text[0] != '#' && text[0] != ';'); text = text[1:] {
		switch c := text[0]; {
		case !quoted && (c == ' ' || c == '\t'):
			if len(out) > 0 {
				out = append(out, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c != '\\' || len(text) == 1:
			out = append(out, c)
		default:
			if text = text[1:]; text[0] != '\n' {
				out = append(out, cmp.Or(map[byte]byte{'n': '\n', 't': '\t', 'b': '\b'}[text[0]], text[0]))
			}
		}
		kept = len(out)
	}
	return string(out[:kept]), text
}

// holds evaluates the condition of an includeIf in a file in dir.
func (r *configReader) holds(condition, dir string) bool {
	test, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") && test != "hasconfig" {
		pattern += "**"
	}
	switch test {
	case "onbranch":
		return doublestar.MatchUnvalidated(pattern, headBranch(r.gitDir))
	case "hasconfig":
		pattern, ok := strings.CutPrefix(pattern, "remote.*.url:")
		return ok && slices.ContainsFunc(slices.Concat(r.own, r.config), func(s setting) bool {
			return s.section == "remote" && s.key == "url" && doublestar.MatchUnvalidated(pattern, s.value)
		})
	}
	if pattern = expandHome(pattern); strings.HasPrefix(pattern, "./") {
		pattern = filepath.Join(dir, pattern)
	} else if !filepath.IsAbs(pattern) {
		pattern = "**/" + pattern
	}
	base, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
	if target, err := filepath.EvalSymlinks(base); err == nil && base != "." { // as the Git directory's are
		pattern = filepath.Join(target, rest)
	}
	pattern, gitDir := filepath.ToSlash(pattern), filepath.ToSlash(r.gitDir)
	return test == "gitdir" && doublestar.MatchUnvalidated(pattern, gitDir) ||
		test == "gitdir/i" && doublestar.MatchUnvalidated(strings.ToLower(pattern), strings.ToLower(gitDir))
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

// all returns each value of a setting, whose section and key are given in lower case.
func (c config) all(section, subsection, key string) (values []string) {
	for _, s := range c {
		if s.section == section && s.subsection == subsection && s.key == key {
			values = append(values, s.value)
		}
	}
	return values
}

// get returns the last value of a setting that has no subsection.
func (c config) get(section, key string) string {
	values := append([]string{""}, c.all(section, "", key)...)
	return values[len(values)-1]
}

func truthy(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

func (c config) sharing() (sharing, error) {
	switch value := strings.ToLower(c.get("core", "sharedrepository")); {
	case slices.Contains([]string{"", "umask", "false", "no", "off", "0"}, value):
		return sharing{}, nil
	case value == "group" || truthy(value):
		return sharing{perm: 0o660}, nil
	case slices.Contains([]string{"all", "world", "everybody", "2"}, value):
		return sharing{perm: 0o664}, nil
	default:
		perm, err := strconv.ParseUint(value, 8, 9)
		if err != nil || perm&0o600 != 0o600 {
			return sharing{}, fmt.Errorf("core.sharedRepository is %q; set it to group, all or a mode such as 0660", value)
		}
		return sharing{fs.FileMode(perm & 0o666), true}, nil
	}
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
		return errors.New("the repository keeps its refs in a reftable, which is not supported; run git refs migrate --ref-format=files, " +
			"or in a workflow set GIT_DEFAULT_REF_FORMAT: files for the checkout")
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

var errSHA256 = errors.New("SHA-256 repositories are not supported; use one made with git init --object-format=sha1, " +
	"or in a workflow set GIT_DEFAULT_HASH: sha1 for the checkout")
