package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/schema"
)

// encoding and decoding cover the types that JSON cannot take field by field.
func encoding() json.Options {
	return json.JoinOptions(
		json.Deterministic(true), json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true),
		json.WithMarshalers(json.JoinMarshalers(
			json.MarshalToFunc((&valueWriter{types: map[uint64][]numberedType{}}).write),
			writeAs(func(k addr.Key) storedKey { return storedKey{k.Kind(), k.Int(), k.Str()} }),
			writeAs(addr.ModuleInstance.String),
			writeAs(storePath),
			writeAs(storeSchemas),
		)),
	)
}

func decoding() json.Options {
	modules := map[string]addr.ModuleInstance{}
	return json.JoinOptions(
		json.RejectUnknownMembers(true),
		json.WithUnmarshalers(json.JoinUnmarshalers(
			json.UnmarshalFromFunc(new(valueReader).read),
			readAs(storedKey.load),
			readAs(func(text string) (m addr.ModuleInstance, err error) {
				if m = modules[text]; m == addr.Root {
					m, err = addr.ParseModuleInstance(text)
					modules[text] = m
				}
				return m, err
			}),
			readAs(loadPath),
			readAs(loadSchemas),
		)),
	)
}

func writeAs[T, Stored any](store func(T) Stored) *json.Marshalers {
	return json.MarshalToFunc(func(e *jsontext.Encoder, v T) error { return json.MarshalEncode(e, store(v)) })
}

func readAs[T, Stored any](load func(Stored) (T, error)) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(d *jsontext.Decoder, v *T) error {
		var stored Stored
		err := json.UnmarshalDecode(d, &stored)
		if err == nil {
			*v, err = load(stored)
		}
		return err
	})
}

type storedKey struct {
	Kind addr.KeyKind
	Int  int
	Str  string
}

func (k storedKey) load() (addr.Key, error) {
	switch k.Kind {
	case addr.KeyNone:
		return addr.NoKey, nil
	case addr.KeyInt:
		return addr.IntKey(k.Int), nil
	case addr.KeyString:
		return addr.StringKey(k.Str), nil
	}
	return addr.NoKey, errDamaged
}

type storedStep struct {
	Name string
	Key  cty.Value
}

func storePath(path cty.Path) []storedStep {
	steps := make([]storedStep, len(path))
	for i, step := range path {
		switch s := step.(type) {
		case cty.GetAttrStep:
			steps[i].Name = s.Name
		case cty.IndexStep:
			steps[i].Key = s.Key
		}
	}
	return steps
}

func loadPath(steps []storedStep) (cty.Path, error) {
	path := make(cty.Path, len(steps))
	for i, s := range steps {
		if s.Key == cty.NilVal {
			path[i] = cty.GetAttrStep{Name: s.Name}
		} else {
			path[i] = cty.IndexStep{Key: s.Key}
		}
	}
	return path, nil
}

type storedSchema struct {
	Key    TypeKey
	Schema *schema.Resource
}

func storeSchemas(s Schemas) []storedSchema {
	keys := slices.SortedFunc(maps.Keys(s), func(a, b TypeKey) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Mode, b.Mode), cmp.Compare(a.Provider.String(), b.Provider.String()))
	})
	stored := make([]storedSchema, len(keys))
	for i, key := range keys {
		stored[i] = storedSchema{key, s[key]}
	}
	return stored
}

func loadSchemas(stored []storedSchema) (Schemas, error) {
	s := make(Schemas, len(stored))
	for _, one := range stored {
		s[one.Key] = one.Schema
	}
	return s, nil
}
