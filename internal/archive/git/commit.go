package git

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// Signature says who did something, and when.
type Signature struct {
	Name, Email string
	When        time.Time
}

// Commit is a commit. Its times have whole seconds.
type Commit struct {
	ID, Tree          ID
	Parents           []ID
	Author, Committer Signature
	Message           string
}

// Commit reads a commit. At a shallow boundary it still names its parents, which are ErrMissing.
func (s *Store) Commit(id ID) (Commit, error) {
	h, err := parseID(id)
	if err != nil {
		return Commit{}, err
	}
	data, err := s.readAs(plumbing.CommitObject, h)
	if err != nil {
		return Commit{}, err
	}
	c := Commit{ID: idOf(h)}
	var header string
	header, c.Message, _ = strings.Cut(string(data), "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			c.Tree = ID(value)
		case "parent":
			c.Parents = append(c.Parents, ID(value))
		case "author":
			c.Author = parseSignature(value)
		case "committer":
			c.Committer = parseSignature(value)
		}
	}
	return c, nil
}

// PutCommit stores a commit, whose ID is ignored. The Tree "" is the empty tree, and a zero Committer is the Author.
// What Git cannot hold is dropped from signatures and message.
func (s *Store) PutCommit(c Commit) (ID, error) {
	tree, err := parseID(c.Tree)
	if err == nil && (c.Tree == "" || tree == emptyTree) {
		tree, err = s.putTree(nil)
	}
	if err != nil {
		return "", err
	}
	data := fmt.Appendf(nil, "tree %s\n", tree)
	for _, id := range c.Parents {
		parent, err := parseID(id)
		if err != nil || parent.IsZero() {
			return "", errors.Join(errors.New("a commit's parent must be an object id"), err)
		}
		data = fmt.Appendf(data, "parent %s\n", parent)
	}
	data = fmt.Appendf(data, "author %s\ncommitter %s\n\n%s",
		c.Author.encode(), cmp.Or(c.Committer, c.Author).encode(), strings.ReplaceAll(c.Message, "\x00", ""))
	h, err := s.put(object{plumbing.CommitObject, data}, verbatim)
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsent[h] = true
	return idOf(h), nil
}

func (g Signature) encode() string {
	clean := func(text string) string {
		return strings.TrimSpace(strings.Map(func(r rune) rune {
			if r < ' ' || r == '<' || r == '>' || r == 0x7f {
				return -1
			}
			return r
		}, text))
	}
	return fmt.Sprintf("%s <%s> %d %s",
		cmp.Or(clean(g.Name), "unknown"), clean(g.Email), max(g.When.Unix(), 0), g.When.Format("-0700"))
}

func parseSignature(text string) Signature {
	name, rest, _ := strings.Cut(text, "<")
	email, rest, _ := strings.Cut(rest, ">")
	stamp, zone, _ := strings.Cut(strings.TrimSpace(rest), " ")
	seconds, _ := strconv.ParseInt(stamp, 10, 64)
	when := time.Unix(seconds, 0).UTC()
	if hhmm, _ := strconv.Atoi(zone); hhmm != 0 {
		when = when.In(time.FixedZone("", hhmm/100*3600+hhmm%100*60))
	}
	return Signature{Name: strings.TrimSpace(name), Email: email, When: when}
}

// links returns what a commit or a tag points at: its tree or target, and its parents.
func (o object) links() (content hash, parents []hash) {
	for line := range strings.SplitSeq(string(o.data), "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree", "object":
			content = plumbing.NewHash(value)
		case "parent":
			parents = append(parents, plumbing.NewHash(value))
		default:
			return content, parents
		}
	}
	return content, parents
}

// walkHistory visits each commit within depth of the tips once, nearest first; depth 0 has no limit. The visitor
// returns the parents to go on to.
func walkHistory(tips []hash, depth int, visit func(hash) ([]hash, error)) error {
	seen := map[hash]bool{}
	for level := 0; len(tips) > 0 && (depth == 0 || level < depth); level++ {
		var next []hash
		for _, h := range tips {
			if seen[h] {
				continue
			}
			seen[h] = true
			parents, err := visit(h)
			if err != nil {
				return err
			}
			next = append(next, parents...)
		}
		tips = next
	}
	return nil
}

// parents returns the parents of a commit, and none for any other object.
func (s *Store) parents(h hash) ([]hash, error) {
	o, err := s.read(h)
	if err != nil || o.kind != plumbing.CommitObject {
		return nil, err
	}
	_, parents := o.links()
	return parents, nil
}
