package home

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// lockPatience is how long a run waits for another on the same machine: longer than a default budget.
const lockPatience = 15 * time.Minute

// tryLock takes the machine's lock if it is free. The system releases it when a run dies.
func (h *Home) tryLock() bool {
	locked, _ := h.takeLock(func(lock *flock.Flock) (bool, error) { return lock.TryLock() }) // a reader can do without
	return locked
}

func (h *Home) lock(ctx context.Context, waiting func()) error {
	_, err := h.takeLock(func(lock *flock.Flock) (bool, error) {
		if locked, err := lock.TryLock(); locked || err != nil {
			return locked, err
		}
		if waiting != nil {
			waiting()
		}
		ctx, cancel := context.WithTimeout(ctx, lockPatience)
		defer cancel()
		locked, err := lock.TryLockContext(ctx, 50*time.Millisecond)
		if err != nil {
			err = fmt.Errorf("another run is still working on this archive: %w", err)
		}
		return locked, err
	})
	return err
}

func (h *Home) takeLock(take func(*flock.Flock) (bool, error)) (_ bool, err error) {
	if err := os.MkdirAll(h.dir, 0o755); err != nil {
		return false, err
	}
	lock := flock.New(filepath.Join(h.dir, "lock"))
	if h.locked, err = take(lock); h.locked {
		h.closers = append([]func() error{lock.Unlock}, h.closers...) // released last
	}
	return h.locked, err
}

// Holder returns the name under which runs from this checkout take leases. They exclude each other with the lock,
// so one that finds a lease under this name knows that its run is dead.
func (h *Home) Holder() (string, error) {
	path := filepath.Join(h.dir, "holder")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		name := rand.Text()
		return name, writeFile(path, name)
	}
	return strings.TrimSpace(string(data)), err
}
