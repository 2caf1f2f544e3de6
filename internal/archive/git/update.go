package git

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// RefUpdate moves a ref from Old to New. An Old of "" means that it must not exist, and a New of "" deletes it.
type RefUpdate struct {
	Name     string
	Old, New ID
}

func checkUpdates(updates []RefUpdate) error {
	named := make(map[string]bool, len(updates))
	for _, u := range updates {
		_, errOld := parseID(u.Old)
		_, errNew := parseID(u.New)
		if err := cmp.Or(checkRefName(u.Name), errOld, errNew); err != nil {
			return err
		}
		if named[u.Name] {
			return fmt.Errorf("%s is updated twice", u.Name)
		}
		named[u.Name] = true
	}
	return nil
}

func (u RefUpdate) stale(actual ID) error {
	return fmt.Errorf("%s is at %s, not %s: %w", u.Name, cmp.Or(actual, "nothing"), cmp.Or(u.Old, "nothing"), ErrStale)
}

// UpdateRefs flushes, then makes all the updates or none. It fails with ErrStale if a ref does not hold its Old.
func (s *Store) UpdateRefs(updates []RefUpdate) error {
	if err := s.prepare(updates); err != nil || len(updates) == 0 {
		return err
	}
	err := s.locked(func(l *locker) error {
		t, err := l.lockRefs(updates)
		if err != nil {
			return err
		}
		if u := updates[0]; isLoose(updates) {
			return s.writeLooseRef(u)
		}
		return s.writePackedRefs(t, updates)
	})
	for _, u := range updates {
		if category, rest, _ := strings.Cut(strings.TrimPrefix(u.Name, "refs/"), "/"); u.Old != "" && u.New == "" {
			removeEmptyParents(s.path("refs/"+category), rest)
		}
	}
	return err
}

// isLoose reports whether the updates are made in one loose file. All others go through packed-refs, the one file in
// which several refs can change at once.
func isLoose(updates []RefUpdate) bool { return len(updates) == 1 && updates[0].New != "" }

// prepare makes sure that the updates are well formed, and that what they point at is durable.
func (s *Store) prepare(updates []RefUpdate) error {
	if err := checkUpdates(updates); err != nil {
		return err
	}
	if err := cmp.Or(s.Flush(), s.refresh()); err != nil {
		return err
	}
	for _, u := range updates {
		if u.New != "" && !s.Has(u.New) {
			return fmt.Errorf("%s cannot point at %s: %w", u.Name, u.New, ErrMissing)
		}
	}
	return nil
}

// lockRefs takes the locks for the updates and checks that they can be made. A ref that is created in packed-refs gets
// no lock file of its own, which is what makes a thousand of them cheap; one that git holds is still respected.
func (l *locker) lockRefs(updates []RefUpdate) (*refTable, error) {
	s := l.store
	ownLock := func(u RefUpdate) bool { return u.Old != "" || isLoose(updates) }
	for _, u := range updates {
		if ownLock(u) {
			if err := l.lock(s.path(u.Name)); err != nil {
				return nil, err
			}
		}
	}
	if !isLoose(updates) {
		if err := l.lock(s.path("packed-refs")); err != nil {
			return nil, err
		}
	}
	t, err := s.readRefs()
	if err != nil {
		return nil, err
	}
	for _, u := range updates {
		switch {
		case t.locked[u.Name] && !ownLock(u):
			return nil, lockedError(s.path(u.Name) + ".lock")
		case t.symbolic[u.Name] != "":
			return nil, fmt.Errorf("%s is a symbolic ref; update %s", u.Name, t.symbolic[u.Name])
		case t.value(u.Name) != u.Old:
			return nil, u.stale(t.value(u.Name))
		}
	}
	return t, t.checkNesting(updates)
}

func (s *Store) writeLooseRef(u RefUpdate) error {
	path := s.path(u.Name)
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		os.Remove(path) // left empty by deleted refs
	}
	return s.replace(path, []byte(u.New+"\n"))
}

func (s *Store) writePackedRefs(t *refTable, updates []RefUpdate) error {
	// A loose ref would hide the new value, so it is first packed as it stands, which changes nothing for a reader.
	var loose []string
	for _, u := range updates {
		if id, ok := t.loose[u.Name]; ok {
			t.setPacked(u.Name, id)
			loose = append(loose, s.path(u.Name))
		}
	}
	if len(loose) > 0 {
		if err := s.replace(s.path("packed-refs"), t.encode()); err != nil {
			return err
		}
		dirs := map[string]bool{}
		for _, path := range loose {
			if err := s.remove(path); err != nil {
				return err
			}
			dirs[filepath.Dir(path)] = true
		}
		for dir := range dirs {
			if err := syncDir(dir); err != nil {
				return err
			}
		}
	}
	for _, u := range updates {
		t.setPacked(u.Name, u.New)
	}
	if err := s.replace(s.path("packed-refs"), t.encode()); err != nil {
		return err
	}
	for _, u := range updates {
		if u.New == "" {
			os.Remove(s.path("logs/" + u.Name))
		}
	}
	return nil
}
