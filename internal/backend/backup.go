package backend

import (
	"context"
	"fmt"
	"os"
	"time"
)

// BackedUp returns a store that copies what it holds to a file, before the first
// write after each read.
func BackedUp(store Store, path string) Store { return &backedUp{Store: store, path: path} }

type backedUp struct {
	Store
	path   string
	held   []byte
	sealer Sealer
}

func (b *backedUp) Read(ctx context.Context) (_ []byte, err error) {
	b.held, err = b.Store.Read(ctx)
	return b.held, err
}

func (b *backedUp) Write(data []byte) error {
	if len(b.held) > 0 {
		if err := writeBackup(disk{}, b.path, b.held, b.sealer); err != nil {
			return fmt.Errorf("cannot back up the state: %w", err)
		}
	}
	b.held = nil
	return b.Store.Write(data)
}

// sealBackups has a store encrypt the copies that it makes by itself.
func sealBackups(store Store, sealer Sealer) {
	switch s := store.(type) {
	case *Local:
		s.sealer = sealer
	case *backedUp:
		s.sealer = sealer
		sealBackups(s.Store, sealer)
	}
}

// writeBackup keeps the first encrypted write from leaving the secrets in the
// clear, or under an old key, beside it. sealer may be nil.
func writeBackup(fs filesystem, name string, data []byte, sealer Sealer) (err error) {
	if sealer != nil {
		if plain, stale, failed := sealer.Unseal(data); failed == nil && stale {
			if data, err = sealer.Seal(plain); err != nil {
				return err
			}
		}
	}
	return writeFile(fs, name, os.O_TRUNC, data)
}

// DatedBackup names a backup of a file as the peers' state commands do, except
// that two commands in one second do not share a name.
func DatedBackup(path string) string {
	for seconds := time.Now().Unix(); ; seconds++ {
		if name := fmt.Sprintf("%s.%d%s", path, seconds, backupSuffix); (disk{}).Lookup(name) != nil {
			return name
		}
	}
}

// Retire empties a state that has moved to another backend, and keeps its backup.
func (l *Local) Retire() error {
	if err := l.open(); err != nil {
		return err
	}
	if err := l.backUp(); err != nil {
		return err
	}
	if err := l.file.Truncate(0); err != nil {
		return err
	}
	return l.file.Sync()
}
