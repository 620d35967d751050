package backend

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

const (
	stateFile     = "terraform.tfstate"
	workspacesDir = "terraform.tfstate.d"
	// NoBackup, in place of a backup's path, asks for none.
	NoBackup = "-"

	// All of these match the usual *.tfstate.* in .gitignore.
	backupSuffix   = ".backup"
	recoverySuffix = ".recovery"
	journalSuffix  = ".journal"
	draftSuffix    = ".tmp"

	// unfinished stands in for the first byte of a state file while the rest is
	// written, so that no mixture of two states can ever be read as one.
	unfinished = 0
)

// Local is state in a file, locked as the peers lock it.
type Local struct {
	fs        filesystem
	in, out   string
	backup    string // empty once there is nothing left to back up
	file      file   // out, once it is locked or written
	locked    bool
	sealer    Sealer // if backups are to be encrypted
	temporary bool   // out was made only to be locked, and goes when the lock does
}

// Place implements Store.
func (l *Local) Place() Place {
	return Place{Source: l.in, Destination: l.out, Journal: l.out + journalSuffix}
}

func (l *Local) lockInfoPath() string {
	dir, name := filepath.Split(l.out)
	return filepath.Join(dir, "."+name+".lock.info")
}

func (l *Local) open() (err error) {
	if l.file != nil {
		return nil
	}
	if err := l.fs.MkdirAll(filepath.Dir(l.out)); err != nil {
		return err
	}
	l.temporary = l.temporary || isMissing(l.fs, l.out)
	l.file, err = l.fs.Open(l.out, 0)
	return err
}

// Lock implements Store.
func (l *Local) Lock(ctx context.Context, info LockInfo) error {
	if err := l.open(); err != nil {
		return err
	}
	switch err := l.file.Lock(); {
	case errors.Is(err, errHeld):
		return errors.Join(l.holder(), l.closeFile())
	case errors.Is(err, os.ErrNotExist): // its last holder has removed it
		if err := errors.Join(l.closeFile(), ctx.Err()); err != nil {
			return err
		}
		return l.Lock(ctx, info)
	case err != nil:
		return errors.Join(err, l.Close())
	}
	l.locked = true
	text, err := json.Marshal(info)
	if err == nil {
		err = writeFile(l.fs, l.lockInfoPath(), os.O_TRUNC, text)
	}
	tolerate("write the lock's information", err)
	return nil
}

// Held implements Store. Nothing can take a file's lock away.
func (*Local) Held(context.Context) error { return nil }

func (l *Local) holder() *LockedError {
	held := &LockedError{Path: l.out}
	text, err := l.fs.ReadFile(l.lockInfoPath())
	if err == nil {
		err = json.Unmarshal(text, &held.Holder)
	}
	tolerate("read the lock's information", err)
	return held
}

// Read implements Store. With the lock, it first completes a write that was cut short.
func (l *Local) Read(context.Context) ([]byte, error) {
	if !l.locked {
		return l.readSteady(l.in)
	}
	data, err := l.readLocked()
	if err != nil || l.in == l.out {
		return data, err
	}
	return l.readSteady(l.in)
}

func (l *Local) readLocked() ([]byte, error) {
	data, err := l.file.ReadAll()
	if err != nil {
		return nil, err
	}
	if !isUnfinished(data) {
		tolerate("remove a spent recovery copy", l.fs.Remove(l.out+recoverySuffix))
		return data, nil
	}
	if data, err = l.whole(l.out, data); err == nil && !isUnfinished(data) {
		tolerate("complete the last write of the state", l.overwrite(data))
	}
	return data, err
}

// readSteady reads a file that another run may be writing, until two reads agree.
func (l *Local) readSteady(name string) ([]byte, error) {
	const attempts = 100
	var last []byte
	for i := range attempts {
		data, err := readIfExists(l.fs, name)
		if err == nil {
			data, err = l.whole(name, data)
		}
		if err != nil || i > 0 && bytes.Equal(data, last) || l.fs.Holds(name, data) {
			return data, err
		}
		last = data
	}
	return nil, fmt.Errorf("%s keeps changing: try again when the run that writes it has ended", name)
}

func isUnfinished(data []byte) bool { return len(data) > 0 && data[0] == unfinished }

// whole returns the recovery copy in place of an unfinished file.
func (l *Local) whole(name string, data []byte) ([]byte, error) {
	if !isUnfinished(data) {
		return data, nil
	}
	recovered, err := readIfExists(l.fs, name+recoverySuffix)
	if len(recovered) == 0 {
		return data, err
	}
	return recovered, err
}

// Write implements Store. It never renames over the file: a peer that waits for
// the lock has it open, and would go on to use the old one.
func (l *Local) Write(data []byte) error {
	if err := l.open(); err != nil {
		return err
	}
	if err := l.backUp(); err != nil {
		return fmt.Errorf("cannot back up the state: %w", err)
	}
	if err := replaceFile(l.fs, l.out+recoverySuffix, data); err != nil {
		return err
	}
	return l.overwrite(data)
}

// backUp keeps what the file held before this run's first write.
func (l *Local) backUp() error {
	if l.backup == "" {
		return nil
	}
	previous, err := l.file.ReadAll()
	if err == nil {
		previous, err = l.whole(l.out, previous)
	}
	if err == nil && len(previous) > 0 {
		err = writeBackup(l.fs, l.backup, previous, l.sealer)
	}
	if err == nil {
		l.backup = ""
	}
	return err
}

// overwrite requires that the recovery copy holds data.
func (l *Local) overwrite(data []byte) error {
	if err := writeSynced(l.file, []byte{unfinished}, 0); err != nil {
		return err
	}
	if err := l.file.Truncate(int64(len(data))); err != nil {
		return err
	}
	if err := writeSynced(l.file, data[1:], 1); err != nil {
		return err
	}
	if err := writeSynced(l.file, data[:1], 0); err != nil {
		return err
	}
	tolerate("remove the recovery copy", l.fs.Remove(l.out+recoverySuffix))
	return nil
}

// Close implements Store.
func (l *Local) Close() error {
	if l.file == nil {
		return nil
	}
	if l.locked {
		tolerate("remove the lock's information", l.fs.Remove(l.lockInfoPath()))
	}
	// The file goes while it is locked, or another run could have begun to use it.
	// Windows removes no open file, which has the same effect.
	remove := l.temporary && l.isEmpty()
	if remove && runtime.GOOS != "windows" {
		tolerate("remove the empty state file", l.fs.Remove(l.out))
	}
	err := l.closeFile()
	if remove && runtime.GOOS == "windows" {
		tolerate("remove the empty state file", l.fs.Remove(l.out))
	}
	return err
}

func (l *Local) closeFile() error {
	f := l.file
	l.file, l.locked = nil, false
	return f.Close()
}

func (l *Local) isEmpty() bool {
	_, err := l.file.ReadAt(make([]byte, 1), 0)
	return errors.Is(err, io.EOF)
}
