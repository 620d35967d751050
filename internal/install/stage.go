package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// stage holds packages aside until every one is verified, so that a failed
// init installs nothing.
type stage struct {
	data   string
	hashes hashCache
	dir    string // made on first use
	used   int
	moves  []move
}

type move struct{ from, to string }

// errUntrusted means that a package is whole, but is not the one that is locked.
var errUntrusted = errors.New("the lock file does not list its checksum")

// add fetches and verifies a package that belongs at target, and returns its
// h1 hash.
func (s *stage) add(ctx context.Context, o offer, trusted hashSet, target string) (string, error) {
	if s.dir == "" {
		if err := os.MkdirAll(s.data, 0o755); err != nil {
			return "", err
		}
		dir, err := os.MkdirTemp(s.data, "installing-")
		if err != nil {
			return "", err
		}
		s.dir = dir
	}
	s.used++
	dir := filepath.Join(s.dir, strconv.Itoa(s.used))
	sums, err := o.fetch(ctx, dir)
	if err != nil {
		return "", err
	}
	if _, err := executable(dir, o.name.provider); err != nil {
		return "", err
	}
	hash, err := s.hashes.of(dir)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(sums.with(hash), trusted.accepts) {
		return "", fmt.Errorf("%w, %s", errUntrusted, hash)
	}
	// A mirror may be the data directory itself: replacing the package with a
	// link to it would destroy it.
	if !sameFile(dir, target) {
		s.moves = append(s.moves, move{dir, target})
	}
	return hash, nil
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// commit puts each package in place with a rename.
func (s *stage) commit() error {
	for _, m := range s.moves {
		if err := os.MkdirAll(filepath.Dir(m.to), 0o755); err != nil {
			return err
		}
		if err := os.Rename(m.to, m.from+".old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.Rename(m.from, m.to); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) discard() { _ = os.RemoveAll(s.dir) }
