package git

import (
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// packer gathers the objects that another repository lacks. It passes over those that its own store lacks too: the
// receiver may have them, and checks for gaps.
type packer struct {
	from *Store
	pack *packWriter
	// theirs reports whether the receiver is known to have an object, and all that it leads to.
	theirs func(hash) bool
}

// needs reports whether an object is still to be added.
func (p *packer) needs(h hash) bool { return !p.pack.has(h) && !p.theirs(h) }

// add adds an object and its content, but not its history. The receiver must have, or the pack must already cover,
// the tree base: only what differs from it is looked at.
func (p *packer) add(h, base hash) error {
	if !p.needs(h) {
		return nil
	}
	o, err := p.from.read(h)
	if err != nil {
		return unlessMissing(err)
	}
	switch content, _ := o.links(); o.kind {
	case plumbing.CommitObject:
		err = p.addTree(content, base)
	case plumbing.TagObject:
		err = p.add(content, base)
	case plumbing.TreeObject:
		return p.addTree(h, base)
	}
	if err != nil {
		return err
	}
	return p.pack.copyFrom(p.from, h)
}

func (p *packer) addTree(h, base hash) error {
	if h == base || !p.needs(h) {
		return nil
	}
	if _, err := p.from.nodes(base); err != nil {
		base = hash{}
	}
	err := p.from.diffLevel(base, h, func(before, after node) error {
		switch {
		case after.dir():
			return p.addTree(after.hash, before.hash)
		case after.absent() || after.mode == filemode.Submodule || after.hash == before.hash || !p.needs(after.hash):
			return nil
		}
		return unlessMissing(p.pack.copyFrom(p.from, after.hash))
	})
	if err == nil {
		err = p.pack.copyFrom(p.from, h)
	}
	return unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, ErrMissing) {
		return nil
	}
	return err
}

// finish returns the pack as it goes over the wire.
func (p *packer) finish() (*io.SectionReader, error) {
	_, err := p.pack.seal()
	return io.NewSectionReader(p.pack.file, 0, p.pack.size), err
}
