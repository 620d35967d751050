// Package plugin runs provider plugins, over protocol 5 or 6, and caches their schemas.
package plugin

import (
	"context"
	"sync"

	"plumb/internal/addr"
	"plumb/internal/provider"
)

// Package is an installed plugin.
type Package struct {
	Provider   addr.Provider
	Executable string
	Hash       string // the package's verified h1; empty means never cache
	CacheDir   string // the user's; schemas are kept in a directory under it
}

// Source starts the processes of one plugin. It implements provider.Source.
type Source struct {
	provider addr.Provider
	cache    cache
	connect  func(context.Context) (*process, error)

	mu    sync.Mutex
	spare *pending // started, and given no call but for its schema

	loading sync.Mutex
	schemas *schemas
}

// NewSource starts nothing yet.
func NewSource(pkg Package) *Source {
	return &Source{
		provider: pkg.Provider,
		cache:    newCache(pkg),
		connect:  func(ctx context.Context) (*process, error) { return launch(ctx, pkg) },
	}
}

// Warm starts a process in the background, for the next Start to take.
func (s *Source) Warm() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spare == nil {
		s.spare = s.begin()
	}
}

// Schemas reads the cache, or else asks a process, which it keeps for the next Start.
func (s *Source) Schemas(ctx context.Context) (provider.Schemas, error) {
	loaded, err := s.load(ctx)
	if err != nil {
		return nil, err
	}
	return loaded, nil
}

// Start returns a process of its own for each provider configuration.
func (s *Source) Start(ctx context.Context) (provider.Provider, error) {
	loaded, err := s.load(ctx)
	if err != nil {
		return nil, err
	}
	p, err := s.take(ctx)
	if err != nil {
		return nil, err
	}
	return newClient(s, loaded, p), nil
}

// Close ends the process that no Start took, if there is one.
func (s *Source) Close() { s.swap(nil).discard() }

func (s *Source) load(ctx context.Context) (*schemas, error) {
	s.loading.Lock()
	defer s.loading.Unlock()
	if s.schemas != nil {
		return s.schemas, nil
	}
	var err error
	if s.schemas, err = newSchemas(s, s.cache.load); err != nil {
		s.schemas, err = newSchemas(s, func() (*catalog, error) { return s.fetch(ctx) })
	}
	return s.schemas, err
}

// fetch asks the plugin for its schemas, and caches them.
func (s *Source) fetch(ctx context.Context) (*catalog, error) {
	p, err := s.take(ctx)
	if err != nil {
		return nil, err
	}
	c, err := fetchCatalog(ctx, s.provider, p)
	if err != nil {
		p.close()
		return nil, err
	}
	ready := &pending{done: make(chan struct{}), process: p}
	close(ready.done)
	s.swap(ready).discard()
	s.cache.store(c)
	return c, nil
}

func (s *Source) swap(spare *pending) *pending {
	s.mu.Lock()
	defer s.mu.Unlock()
	spare, s.spare = s.spare, spare
	return spare
}

func (s *Source) take(ctx context.Context) (*process, error) {
	next := s.swap(nil)
	if next == nil {
		next = s.begin()
	}
	select {
	case <-next.done:
		return next.process, next.err
	case <-ctx.Done():
		next.discard()
		return nil, ctx.Err()
	}
}

// pending is a process that may still be starting.
type pending struct {
	done    chan struct{}
	abort   context.CancelFunc
	process *process
	err     error
}

func (s *Source) begin() *pending {
	// No caller's context will do: the process must outlive an interrupt.
	ctx, abort := context.WithCancel(context.Background())
	p := &pending{done: make(chan struct{}), abort: abort}
	go func() {
		defer close(p.done)
		p.process, p.err = s.connect(ctx)
	}()
	return p
}

func (p *pending) discard() {
	if p == nil {
		return
	}
	select {
	case <-p.done:
	default:
		p.abort()
		<-p.done
	}
	if p.process != nil {
		p.process.close()
	}
}
