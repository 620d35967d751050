package install

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/dirhash"
)

// settled is longer than the coarsest timestamps. A file changed more recently
// could change again and keep its identity.
const settled = 2 * time.Second

// hashCache remembers each package's h1 hash for as long as its files keep
// their identity. It only saves time: a missing or damaged record is a miss.
type hashCache struct {
	dir string // empty if the user has no cache directory
	now func() time.Time
}

// identity changes whenever a file's content does.
type identity struct {
	device, inode uint64
	size          int64
	mtime, ctime  int64 // in nanoseconds
}

// of returns the h1 hash of an unpacked package.
func (c hashCache) of(dir string) (string, error) {
	dir, err := realPath(dir)
	if err != nil {
		return "", err
	}
	start := c.now()
	files, changed, err := identify(dir)
	if err != nil {
		return "", err
	}
	// The record seals the hash together with the identities it was true for.
	seal := func(hash string) string { return hash + " " + digest(files+hash) }
	path := filepath.Join(c.dir, digest(dir))
	if c.dir != "" {
		record, _ := os.ReadFile(path)
		if hash, _, _ := strings.Cut(string(record), " "); string(record) == seal(hash) {
			return hash, nil
		}
	}
	slog.Debug("hashing a provider package", "dir", dir)
	hash, err := dirhash.HashDir(dir, "", dirhash.Hash1)
	if err == nil && c.dir != "" && start.Sub(changed) > settled {
		if err := writeFile(path, seal(hash)); err != nil {
			slog.Debug("cannot cache a package's hash", "error", err)
		}
	}
	return hash, err
}

// identify describes every file in dir, and says when the last one changed.
func identify(dir string) (string, time.Time, error) {
	names, err := dirhash.DirFiles(dir, "")
	if err != nil {
		return "", time.Time{}, err
	}
	var all strings.Builder
	var latest int64
	for _, name := range names {
		path := filepath.Join(dir, name)
		id, err := identityOf(path)
		if err != nil {
			return "", time.Time{}, &os.PathError{Op: "stat", Path: path, Err: err}
		}
		fmt.Fprintf(&all, "%q %v\n", name, id)
		latest = max(latest, id.ctime)
	}
	return all.String(), time.Unix(0, latest), nil
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
