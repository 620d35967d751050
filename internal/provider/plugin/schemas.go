package plugin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/provider/plugin/wire"
	"plumb/internal/schema"
)

// schemas decodes a catalog on demand. It implements provider.Schemas.
type schemas struct {
	source       *Source
	first        *catalog // what the fields below were decoded from
	config, meta *schema.Block
	functions    map[string]*provider.Function
	capabilities *wire.ServerCapabilities
	mustPrime    atomic.Bool

	// refetch asks the plugin, once, after any sign that the cache is stale.
	refetch func() (*catalog, error)
	latest  atomic.Pointer[catalog]
	types   sync.Map // addr.Resource without a name -> *schema.Resource
}

func newSchemas(source *Source, get func() (*catalog, error)) (*schemas, error) {
	c, err := get()
	if err != nil {
		return nil, err
	}
	head := c.index.GetHead()
	var d decoder
	s := &schemas{
		source: source, first: c, capabilities: head.GetCapabilities(),
		config: d.block(head.GetProvider().GetBlock()), functions: d.functions(head.GetFunctions()),
	}
	if head.GetMeta().GetBlock() != nil {
		s.meta = d.block(head.Meta.Block)
	}
	if d.err != nil {
		return nil, fmt.Errorf("the schema of %s is invalid: %w", source.provider.Short(), d.err)
	}
	s.mustPrime.Store(!s.capabilities.GetSchemaOptional() || source.cache.mustPrime())
	s.latest.Store(c)
	s.refetch = sync.OnceValues(func() (*catalog, error) {
		if !c.cached() {
			return c, nil
		}
		fresh, err := source.fetch(context.Background())
		// This may come after the source is closed, so the process must not stay as a spare.
		source.Close()
		if err == nil {
			s.latest.Store(fresh)
		}
		return fresh, err
	})
	return s, nil
}

func (s *schemas) Config() *schema.Block                    { return s.config }
func (s *schemas) Meta() *schema.Block                      { return s.meta }
func (s *schemas) Functions() map[string]*provider.Function { return s.functions }

func (s *schemas) Types(mode addr.Mode) []string {
	var names []string
	for _, e := range s.latest.Load().index.Entries {
		if e.Mode == uint32(mode) {
			names = append(names, e.Name)
		}
	}
	return names
}

func (s *schemas) Resource(mode addr.Mode, typeName string) *schema.Resource {
	key := addr.Resource{Mode: mode, Type: typeName}
	known, ok := s.types.Load(key)
	if !ok {
		r, err := s.decode(mode, typeName)
		if err != nil && !errors.Is(err, errNoType) {
			slog.Error("cannot read a schema", "provider", s.source.provider.Short(), "type", typeName, "error", err)
		}
		known, _ = s.types.LoadOrStore(key, r)
	}
	return known.(*schema.Resource)
}

func (s *schemas) decode(mode addr.Mode, typeName string) (*schema.Resource, error) {
	t, err := s.latest.Load().read(mode, typeName)
	if err != nil {
		var fresh *catalog
		if fresh, err = s.refetch(); err == nil {
			t, err = fresh.read(mode, typeName)
		}
	}
	if err != nil {
		return nil, err
	}
	var d decoder
	if r := d.resource(t); d.err == nil {
		return r, nil
	}
	return nil, d.err
}

// suspect is called when the plugin and we disagree about the shape of a value.
// If the cache is to blame it is repaired, too late for this run, whose
// configuration has been read by the old schemas.
func (s *schemas) suspect() provider.Diagnostics {
	fresh, err := s.refetch()
	if err != nil || sameSchemas(s.first.index, fresh.index) {
		return nil
	}
	return provider.Errorf("Cached schema out of date",
		"The schema of %s has changed since it was cached, perhaps with an environment variable. The cache is now up to date: run the command again.",
		s.source.provider.Short())
}

func sameSchemas(a, b *wire.Index) bool {
	return proto.Equal(&wire.Index{Head: a.Head, Entries: a.Entries}, &wire.Index{Head: b.Head, Entries: b.Entries})
}
