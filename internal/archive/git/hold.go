package git

import "slices"

// hold keeps git from repacking a pack that we are about to install, until Close. Git deletes the packs that it saw
// when it began, and takes along only what it could read and reach: nothing before the index is there (up to git
// 2.41), and with some options nothing that no ref names yet. It passes over a pack that has a .keep file.
//
// The caller holds mu.
func (s *Store) hold(base string) error {
	// The same pack is installed already. A repack that saw it without the file would skip its objects and delete it.
	if exists(base+".idx") || exists(base+".keep") && !heldByUs(base) {
		return nil
	}
	s.held = append(s.held, base)
	return s.replace(base+".keep", []byte(lockText))
}

// heldByUs tells a .keep file of any process of ours from one that git or a person made.
func heldByUs(base string) bool { return hasLockText(base + ".keep") }

// heldByOthers reports whether a pack is to be left alone. The caller holds mu.
func (s *Store) heldByOthers(base string) bool {
	return exists(base+".keep") && (!slices.Contains(s.held, base) || !heldByUs(base))
}

// release undoes hold. Should it fail, the pack is only repacked later: Compact tries again.
func (s *Store) release(base string) {
	if heldByUs(base) {
		_ = s.remove(base + ".keep")
	}
}
