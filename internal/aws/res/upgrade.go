package res

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"plumb/internal/provider"
	"plumb/internal/value"
)

func (t *Type) upgrade(stored provider.Stored) (provider.Object, error) {
	if stored.JSON == nil {
		return provider.Object{}, errors.New("it was stored by Terraform 0.11 or earlier. Apply once without -builtin")
	}
	var attributes map[string]any
	decoder := json.NewDecoder(bytes.NewReader(stored.JSON))
	decoder.UseNumber()
	if err := decoder.Decode(&attributes); err != nil {
		return provider.Object{}, err
	}
	if stored.Version < t.Version {
		if t.Upgrade == nil {
			return provider.Object{}, fmt.Errorf("its schema version, %d, is from before hashicorp/aws 5. Apply once without -builtin", stored.Version)
		}
		t.Upgrade(stored.Version, attributes)
	}
	object := provider.Object{Private: stored.Private}
	var err error
	if object.Value, err = t.Fields.decode(attributes, false); err != nil {
		return object, err
	}
	if t.Identity != nil && stored.Identity != nil {
		// The next read makes anew an identity of another version.
		if identity, err := value.FromJSON(stored.Identity, t.schema.Identity.Type()); err == nil {
			object.Identity = identity
		}
	}
	return object, nil
}

// decode reads what any release of the plugin stored: attributes come and go, and change between strings and numbers.
func (fs Fields) decode(stored any, inSet bool) (v cty.Value, err error) {
	attributes, ok := stored.(map[string]any)
	if !ok && stored != nil {
		return v, errors.New("an object was expected")
	}
	v = fs.object(func(name string, f *Field) cty.Value {
		v, failed := f.decode(attributes[name], inSet)
		if failed != nil {
			err = fmt.Errorf("in %s: %w", name, failed)
			return f.unwritten()
		}
		return v
	})
	return v, err
}

func (f *Field) decode(stored any, inSet bool) (cty.Value, error) {
	switch {
	case stored == nil && inSet: // as it would be planned
		return f.absent(), nil
	case stored == nil:
		return f.unwritten(), nil
	case f.Fields == nil:
		return decodePlain(stored, f.Type)
	case !f.repeats():
		return f.Fields.decode(stored, inSet)
	}
	return decodeList(stored, f.Type, func(item any) (cty.Value, error) { return f.Fields.decode(item, inSet || f.Type.IsSetType()) })
}

func decodeList(stored any, ty cty.Type, decode func(any) (cty.Value, error)) (_ cty.Value, err error) {
	list, ok := stored.([]any)
	if !ok {
		return cty.NilVal, errors.New("a list was expected")
	}
	items := make([]cty.Value, len(list))
	for i, item := range list {
		if items[i], err = decode(item); err != nil {
			return cty.NilVal, err
		}
	}
	return collect(ty, items), nil
}

func decodePlain(stored any, ty cty.Type) (_ cty.Value, err error) {
	switch x := stored.(type) {
	case nil:
		return cty.NullVal(ty), nil
	case string:
		if x == "" && ty != cty.String {
			return cty.NullVal(ty), nil
		}
		return convert.Convert(cty.StringVal(x), ty)
	case json.Number:
		return convert.Convert(cty.StringVal(x.String()), ty)
	case bool:
		return convert.Convert(cty.BoolVal(x), ty)
	case map[string]any:
		if !ty.IsMapType() {
			break
		}
		entries := make(map[string]cty.Value, len(x))
		for key, item := range x {
			if entries[key], err = decodePlain(item, ty.ElementType()); err != nil {
				return cty.NilVal, err
			}
		}
		if len(entries) == 0 {
			return value.Zero(ty), nil
		}
		return cty.MapVal(entries), nil
	case []any:
		if ty.IsListType() || ty.IsSetType() {
			return decodeList(x, ty, func(item any) (cty.Value, error) { return decodePlain(item, ty.ElementType()) })
		}
	}
	return cty.NilVal, errors.New("a " + ty.FriendlyName() + " was expected")
}
