package backend

import (
	"bytes"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
)

// memFS is one directory in memory that knows what has been synced.
type memFS struct {
	mu            sync.Mutex
	names, synced map[string]*inode
	// before is called ahead of every operation that changes something, with the
	// lock held. If it returns an error, the operation fails, a write half done.
	before func(op, name string) error
}

type inode struct {
	data, synced []byte
	unsynced     []change
	holder       *memFile
}

// change writes data at an offset, or if there is none, truncates there.
type change struct {
	at   int
	data []byte
}

func (c change) apply(to []byte) []byte {
	to = append(to, make([]byte, max(0, c.at+len(c.data)-len(to)))...)
	if c.data == nil {
		return to[:c.at]
	}
	copy(to[c.at:], c.data)
	return to
}

func newMemFS() *memFS { return &memFS{names: map[string]*inode{}, synced: map[string]*inode{}} }

func (m *memFS) put(name string, data []byte) {
	n := &inode{data: bytes.Clone(data), synced: bytes.Clone(data)}
	m.names[name], m.synced[name] = n, n
}

func (m *memFS) list() []string { return slices.Sorted(maps.Keys(m.names)) }

// killed is what the death of the process leaves.
func (m *memFS) killed() *memFS {
	c := newMemFS()
	for name, n := range m.names {
		c.put(name, n.data)
	}
	return c
}

// powerLost keeps what was synced, and any part of the rest.
func (m *memFS) powerLost(r *rand.Rand) *memFS {
	const sector = 64
	c := newMemFS()
	all := maps.Clone(m.synced)
	maps.Copy(all, m.names)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		n := []*inode{m.names[name], m.synced[name]}[r.IntN(2)]
		if n == nil {
			continue
		}
		data := bytes.Clone(n.synced)
		for _, ch := range n.unsynced {
			if ch.data == nil && r.IntN(2) == 0 {
				data = ch.apply(data)
			}
			loss := []float64{0, 0.1, 1}[r.IntN(3)]
			for part := range slices.Chunk(ch.data, sector) {
				if r.Float64() >= loss {
					data = change{ch.at, part}.apply(data)
				}
				ch.at += sector
			}
		}
		c.put(name, data)
	}
	return c
}

func (m *memFS) do(op, name string, run func()) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.before != nil {
		if err := m.before(op, name); err != nil {
			return err
		}
	}
	run()
	return nil
}

func (m *memFS) Open(name string, flag int) (file, error) {
	f := &memFile{fs: m, name: name}
	err := m.do("open", name, func() {
		if m.names[name] == nil {
			m.names[name] = &inode{}
		}
		if f.inode = m.names[name]; flag&os.O_TRUNC != 0 {
			f.change(change{})
		}
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (m *memFS) ReadFile(name string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.names[name] == nil {
		return nil, os.ErrNotExist
	}
	return bytes.Clone(m.names[name].data), nil
}

func (m *memFS) Holds(name string, data []byte) bool {
	held, err := m.ReadFile(name)
	return err == nil && bytes.Equal(held, data)
}

func (m *memFS) Lookup(name string) error {
	_, err := m.ReadFile(name)
	return err
}

func (m *memFS) Rename(from, to string) error {
	return m.do("rename", to, func() { m.names[to] = m.names[from]; delete(m.names, from) })
}

func (m *memFS) Remove(name string) error {
	if isMissing(m, name) {
		return os.ErrNotExist
	}
	return m.do("remove", name, func() { delete(m.names, name) })
}

func (m *memFS) MkdirAll(string) error { return nil }

func (m *memFS) SyncDir(dir string) error {
	return m.do("syncdir", dir, func() { m.synced = maps.Clone(m.names) })
}

type memFile struct {
	*inode
	fs   *memFS
	name string
}

func (f *memFile) change(c change) { f.data, f.unsynced = c.apply(f.data), append(f.unsynced, c) }

func (f *memFile) WriteAt(data []byte, at int64) (int, error) {
	write := func() { f.change(change{int(at), append([]byte{}, data...)}) }
	err := f.fs.do("write", f.name, write)
	if err != nil {
		f.fs.mu.Lock()
		defer f.fs.mu.Unlock()
		data = data[:len(data)/2]
		write()
	}
	return len(data), err
}

func (f *memFile) Truncate(size int64) error {
	return f.fs.do("truncate", f.name, func() { f.change(change{at: int(size)}) })
}

func (f *memFile) Sync() error {
	return f.fs.do("sync", f.name, func() { f.synced, f.unsynced = bytes.Clone(f.data), nil })
}

func (f *memFile) ReadAll() ([]byte, error) {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	return bytes.Clone(f.data), nil
}

func (f *memFile) ReadAt(into []byte, at int64) (int, error) {
	data, _ := f.ReadAll()
	return io.ReaderAt(bytes.NewReader(data)).ReadAt(into, at)
}

func (f *memFile) Lock() error {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	if f.holder != nil {
		return errHeld
	}
	f.holder = f
	return nil
}

func (f *memFile) Close() error {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	if f.holder == f {
		f.holder = nil
	}
	return nil
}
