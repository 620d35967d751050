package backend

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// private is the mode of every file made here: state holds secrets.
const private = 0o600

var errHeld = errors.New("the lock is held")

// filesystem is the seam at which tests inject errors and crashes.
type filesystem interface {
	// Open opens a file for reading and writing, and creates it if need be.
	Open(name string, flag int) (file, error)
	ReadFile(name string) ([]byte, error)
	// Holds reports whether a file can be read, and has just that content.
	Holds(name string, data []byte) bool
	// Lookup fails with os.ErrNotExist if nothing has the name, and with another
	// error if it cannot tell.
	Lookup(name string) error
	Rename(from, to string) error
	Remove(name string) error
	MkdirAll(dir string) error
	SyncDir(dir string) error
}

type file interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	ReadAll() ([]byte, error)
	Truncate(size int64) error
	Sync() error
	// Lock does not wait. It fails with errHeld, or with os.ErrNotExist if the
	// file has lost its name since it was opened.
	Lock() error
}

// writeFile writes a file and syncs it, but not its directory.
func writeFile(fs filesystem, name string, flag int, data []byte) error {
	f, err := fs.Open(name, flag)
	if err != nil {
		return err
	}
	return errors.Join(writeSynced(f, data, 0), f.Close())
}

func writeSynced(f file, data []byte, offset int64) error {
	if _, err := f.WriteAt(data, offset); err != nil {
		return err
	}
	return f.Sync()
}

// replaceFile gives name its new content whole, or not at all.
func replaceFile(fs filesystem, name string, data []byte) error {
	draft := name + draftSuffix
	err := writeFile(fs, draft, os.O_TRUNC, data)
	if err == nil {
		err = fs.Rename(draft, name)
	}
	if err != nil {
		tolerate("remove a draft", fs.Remove(draft))
		return err
	}
	return fs.SyncDir(filepath.Dir(name))
}

// isMissing is false where it cannot tell.
func isMissing(fs filesystem, name string) bool { return errors.Is(fs.Lookup(name), os.ErrNotExist) }

// readIfExists reads a missing file as an empty one.
func readIfExists(fs filesystem, name string) ([]byte, error) {
	data, err := fs.ReadFile(name)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

type disk struct{}

func (disk) Open(name string, flag int) (file, error) {
	f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|flag, private)
	if err != nil {
		return nil, err
	}
	return diskFile{f}, nil
}

func (disk) ReadFile(name string) ([]byte, error) { return os.ReadFile(name) }
func (disk) Rename(from, to string) error         { return os.Rename(from, to) }
func (disk) Remove(name string) error             { return os.Remove(name) }
func (disk) MkdirAll(dir string) error            { return os.MkdirAll(dir, 0o755) }

// Holds reads a piece at a time: memory for a second copy costs more than reading.
func (disk) Holds(name string, data []byte) bool {
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	piece := make([]byte, 64<<10)
	for {
		n, err := f.Read(piece)
		rest, same := bytes.CutPrefix(data, piece[:n])
		if data = rest; !same || err != nil {
			return same && errors.Is(err, io.EOF) && len(data) == 0
		}
	}
}

func (disk) Lookup(name string) error {
	_, err := os.Lstat(name)
	return err
}

func (disk) SyncDir(dir string) error {
	if runtime.GOOS == "windows" { // has no such call
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(diskFile{f}.Sync(), f.Close())
}

type diskFile struct{ *os.File }

// Sync passes on what cannot be synced at all, such as /dev/null as the backup.
func (f diskFile) Sync() error {
	if err := f.File.Sync(); !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

func (f diskFile) ReadAll() ([]byte, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	_, err = f.ReadAt(data, 0)
	return data, err
}

func (f diskFile) Lock() error {
	if err := lockFile(f.File); err != nil {
		return err
	}
	opened, err := f.Stat()
	if err != nil {
		return err
	}
	named, err := os.Stat(f.Name())
	if err == nil && !os.SameFile(opened, named) {
		return os.ErrNotExist
	}
	return err
}
