package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"plumb/internal/addr"
	"plumb/internal/provider/plugin/wire"
)

// catalog is a provider's schemas, each type's still encoded, and an index to them.
type catalog struct {
	index *wire.Index
	data  []byte // the types, if they came from the plugin in this run
	path  string // or else the cache file that begins with them
}

func (c *catalog) cached() bool { return c.path != "" }

func fetchCatalog(ctx context.Context, name addr.Provider, p *process) (*catalog, error) {
	slog.Debug("fetching schemas", "provider", name.Short())
	head, identities := &wire.SchemaReply{}, &wire.IdentitySchemaReply{}
	err := cmp.Or(p.invoke(ctx, getSchema, &wire.Empty{}, head), firstError(head.Diagnostics))
	if err == nil {
		p.primed.Store(true)
		err = cmp.Or(p.invoke(ctx, getIdentities, &wire.Empty{}, identities), firstError(identities.Diagnostics))
		if status.Code(err) == codes.Unimplemented {
			err = nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get the schemas of %s: %w", name.Short(), err)
	}
	return newCatalog(head, identities.Identities)
}

func firstError(diagnostics []*wire.Diagnostic) error {
	for _, d := range diagnostics {
		if d.Severity != warning {
			return errors.New(d.Summary + ": " + d.Detail)
		}
	}
	return nil
}

func newCatalog(reply *wire.SchemaReply, identities map[string][]byte) (*catalog, error) {
	c := &catalog{index: &wire.Index{
		Head:        &wire.SchemaReply{Provider: reply.Provider, Meta: reply.Meta, Capabilities: reply.Capabilities, Functions: reply.Functions},
		Environment: variableNames(),
	}}
	actions := map[string][]byte{}
	for name, action := range reply.Actions {
		actions[name] = action.GetSchema()
	}
	byMode := [...]map[string][]byte{
		addr.Managed: reply.Resources, addr.Data: reply.DataSources, addr.Ephemeral: reply.Ephemerals, addr.Action: actions, addr.List: reply.Lists,
	}
	for mode, types := range byMode {
		for _, name := range slices.Sorted(maps.Keys(types)) {
			encoded := &wire.EncodedType{Schema: types[name]}
			if addr.Mode(mode) == addr.Managed {
				encoded.Identity = identities[name]
			}
			if err := c.add(addr.Mode(mode), name, encoded); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

func (c *catalog) add(mode addr.Mode, name string, encoded *wire.EncodedType) (err error) {
	start := len(c.data)
	c.data, err = proto.MarshalOptions{}.MarshalAppend(c.data, encoded)
	c.index.Entries = append(c.index.Entries, &wire.Index_Entry{
		Mode: uint32(mode), Name: name, Offset: uint32(start), Size: uint32(len(c.data) - start), Checksum: crc32.ChecksumIEEE(c.data[start:]),
	})
	return err
}

// entry is nil for a type that the provider lacks.
func (c *catalog) entry(mode addr.Mode, name string) *wire.Index_Entry {
	i, found := slices.BinarySearchFunc(c.index.Entries, name, func(e *wire.Index_Entry, name string) int {
		return cmp.Or(cmp.Compare(e.Mode, uint32(mode)), cmp.Compare(e.Name, name))
	})
	if !found {
		return nil
	}
	return c.index.Entries[i]
}

var errNoType = errors.New("no such type")

func (c *catalog) read(mode addr.Mode, name string) (*wire.Type, error) {
	e := c.entry(mode, name)
	if e == nil {
		return nil, errNoType
	}
	var t wire.Type
	if !c.cached() {
		return &t, proto.Unmarshal(c.data[e.Offset:][:e.Size], &t)
	}
	return &t, readEntry(c.path, e, &t)
}
