package evidence

import (
	"errors"
	"fmt"
	"strings"

	"fineprint.example/fineprint/internal/archive/git"
	"fineprint.example/fineprint/internal/record"
)

// ErrNotKept says that evidence lacks the file that was asked for.
var ErrNotKept = errors.New("the evidence does not hold it")

// Stored is an evidence commit.
type Stored struct {
	store *git.Store
	tree  record.Object
}

// Open returns the evidence in a commit.
func Open(store *git.Store, commit record.Object) (Stored, error) {
	c, err := store.Commit(commit)
	return Stored{store, c.Tree}, err
}

// File returns one file as it is stored.
func (s Stored) File(path string) ([]byte, error) {
	entry, found, err := s.store.Lookup(s.tree, path)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, fmt.Errorf("%s: %w", path, ErrNotKept)
	}
	return s.store.Blob(entry.ID)
}

// Reply returns a part of the page at a record.Page path, or ErrNotKept.
func (s Stored) Reply(page string, part Part) (*record.Reply, error) {
	packed, err := s.File(part.Path(page))
	if err != nil {
		return nil, err
	}
	return Unpack(packed, part.Rendered)
}

// Shows reports whether it holds the reply that a site's page was read from, when that had the given text.
func (s Stored) Shows(page, text string) bool {
	_, found, _ := s.store.Lookup(s.tree, Part{}.Path(page))
	stored, err := s.File(record.TextPath(textName, true) + "/" + page)
	return found && err == nil && string(stored) == text
}

// Each calls fn with the SHA256SUMS file and then with each file that it lists, after checking all against the
// ledger's entry.
func (s Stored) Each(entry record.Evidence, fn func(path string, data []byte) error) error {
	sums, err := s.File(SumsFile)
	if err != nil {
		return err
	}
	if record.Sum(sums) != entry.Sums {
		return fmt.Errorf("its %s is not the one that the ledger recorded", SumsFile)
	}
	if err := fn(SumsFile, sums); err != nil {
		return err
	}
	for line := range strings.Lines(string(sums)) {
		sum, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		data, err := s.File(path)
		if err != nil {
			return err
		}
		if record.Sum(data) != sum {
			return fmt.Errorf("%s does not have the hash that %s lists", path, SumsFile)
		}
		if err := fn(path, data); err != nil {
			return err
		}
	}
	return nil
}
