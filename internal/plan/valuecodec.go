package plan

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"maps"
	"math/big"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"plumb/internal/mark"
	"plumb/internal/value"
)

// A value is stored as one string, in base64, or as null for cty.NilVal. The
// bytes are the number of its type, that type as JSON on its first use, and then
// the parts of the value in order, each led by a tag.
const (
	tagNull byte = iota
	tagUnknown
	tagSensitive // leads the value that it marks
	tagFalse
	tagTrue
	tagInt
	tagNumber
	tagString
	tagItems
)

type numberedType struct {
	ty     cty.Type
	number int
}

type valueWriter struct {
	types    map[uint64][]numberedType
	count    int
	buf, out []byte
}

var typeSeed = maphash.MakeSeed()

func hashType(ty cty.Type) uint64 {
	const prime = 1099511628211
	var h uint64
	switch {
	case ty.IsObjectType():
		for name, attribute := range ty.AttributeTypes() {
			h += maphash.String(typeSeed, name) * (hashType(attribute)<<1 | 1)
		}
	case ty.IsTupleType():
		for _, element := range ty.TupleElementTypes() {
			h = (h+1)*prime + hashType(element)
		}
	case ty.IsCollectionType():
		h = (hashType(ty.ElementType()) + 2) * prime
	default:
		h = maphash.String(typeSeed, ty.FriendlyName())
	}
	return h
}

func (w *valueWriter) write(e *jsontext.Encoder, v cty.Value) error {
	if v == cty.NilVal {
		return e.WriteToken(jsontext.Null)
	}
	w.buf = w.buf[:0]
	if err := errors.Join(w.ty(v.Type()), w.value(v)); err != nil {
		return err
	}
	w.out = append(base64.StdEncoding.AppendEncode(append(w.out[:0], '"'), w.buf), '"')
	return e.WriteValue(w.out)
}

func (w *valueWriter) length(n int) { w.buf = binary.AppendUvarint(w.buf, uint64(n)) }

func (w *valueWriter) text(s string) {
	w.length(len(s))
	w.buf = append(w.buf, s...)
}

func (w *valueWriter) ty(ty cty.Type) error {
	h := hashType(ty)
	for _, known := range w.types[h] {
		if known.ty.Equals(ty) {
			w.length(known.number)
			return nil
		}
	}
	w.types[h] = append(w.types[h], numberedType{ty, w.count})
	w.length(w.count)
	w.count++
	text, err := ty.MarshalJSON()
	w.text(string(text))
	return err
}

func (w *valueWriter) value(v cty.Value) error {
	if v.IsMarked() {
		if v.HasMark(mark.Ephemeral) {
			return errors.New("it holds an ephemeral value")
		}
		if v.HasMark(mark.Sensitive) {
			w.buf = append(w.buf, tagSensitive)
		}
		v, _ = v.Unmark()
	}
	switch ty := v.Type(); {
	case !v.IsKnown():
		// cty's own encoding has the refinements.
		refined, err := msgpack.Marshal(v, ty)
		w.buf = append(w.buf, tagUnknown)
		w.text(string(refined))
		return err
	case v.IsNull():
		w.buf = append(w.buf, tagNull)
	case ty == cty.Bool && v.True():
		w.buf = append(w.buf, tagTrue)
	case ty == cty.Bool:
		w.buf = append(w.buf, tagFalse)
	case ty == cty.String:
		w.buf = append(w.buf, tagString)
		w.text(v.AsString())
	case ty == cty.Number:
		return w.number(v.AsBigFloat())
	default:
		return w.items(v)
	}
	return nil
}

func (w *valueWriter) number(f *big.Float) error {
	if n, accuracy := f.Int64(); accuracy == big.Exact {
		w.buf = binary.AppendVarint(append(w.buf, tagInt), n)
		return nil
	}
	exact, err := f.GobEncode()
	w.buf = append(w.buf, tagNumber)
	w.text(string(exact))
	return err
}

func (w *valueWriter) items(v cty.Value) error {
	w.buf = append(w.buf, tagItems)
	w.length(v.LengthInt())
	for it := v.ElementIterator(); it.Next(); {
		key, element := it.Element()
		if v.Type().IsMapType() {
			w.text(key.AsString())
		}
		if err := w.value(element); err != nil {
			return err
		}
	}
	return nil
}

// valueReader panics on malformed bytes, as cty does on malformed values, and
// unpack reports both in one place.
type valueReader struct {
	types []cty.Type
	rest  []byte
}

func (r *valueReader) read(d *jsontext.Decoder, v *cty.Value) error {
	token, err := d.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return err
	}
	if r.rest, err = base64.StdEncoding.DecodeString(token.String()); err != nil {
		return err
	}
	number := r.count()
	if number == uint64(len(r.types)) {
		var ty cty.Type
		must(ty.UnmarshalJSON(r.text()))
		r.types = append(r.types, ty)
	}
	*v, _ = value.Share(r.value(r.types[number]), r.types[number])
	return nil
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (r *valueReader) take(n int) []byte {
	taken := r.rest[:n:len(r.rest)]
	r.rest = r.rest[n:]
	return taken
}

func (r *valueReader) count() uint64 {
	n, size := binary.Uvarint(r.rest)
	r.take(max(size, 1))
	return n
}

func (r *valueReader) text() []byte { return r.take(int(r.count())) }

func (r *valueReader) value(ty cty.Type) cty.Value {
	tag := r.take(1)[0]
	if tag == tagSensitive {
		return r.unmarked(r.take(1)[0], ty).Mark(mark.Sensitive)
	}
	return r.unmarked(tag, ty)
}

func (r *valueReader) unmarked(tag byte, ty cty.Type) cty.Value {
	switch {
	case tag == tagNull:
		return cty.NullVal(ty)
	case tag == tagUnknown:
		refined := r.text()
		if !isExtension(refined[0]) {
			panic(errDamaged)
		}
		v, err := msgpack.Unmarshal(refined, ty)
		must(err)
		return v
	case ty == cty.Bool && (tag == tagTrue || tag == tagFalse):
		return cty.BoolVal(tag == tagTrue)
	case ty == cty.String && tag == tagString:
		return cty.StringVal(string(r.text()))
	case ty == cty.Number && tag == tagInt:
		n, size := binary.Varint(r.rest)
		r.take(max(size, 1))
		return cty.NumberIntVal(n)
	case ty == cty.Number && tag == tagNumber:
		f := new(big.Float)
		must(f.GobDecode(r.text()))
		return cty.NumberVal(f)
	case tag == tagItems:
		return r.items(ty, r.count())
	}
	panic(errDamaged)
}

// isExtension reports whether a msgpack item that begins so is an extension.
func isExtension(first byte) bool {
	return 0xc7 <= first && first <= 0xc9 || 0xd4 <= first && first <= 0xd8
}

func (r *valueReader) items(ty cty.Type, count uint64) cty.Value {
	var items []cty.Value
	switch {
	case ty.IsObjectType():
		types := ty.AttributeTypes()
		byName := make(map[string]cty.Value, len(types))
		for _, name := range slices.Sorted(maps.Keys(types)) {
			byName[name] = r.value(types[name])
		}
		return cty.ObjectVal(byName)
	case ty.IsTupleType():
		for _, element := range ty.TupleElementTypes() {
			items = append(items, r.value(element))
		}
		return cty.TupleVal(items)
	case count == 0 && ty.IsMapType():
		return cty.MapValEmpty(ty.ElementType())
	case count == 0 && ty.IsSetType():
		return cty.SetValEmpty(ty.ElementType())
	case count == 0:
		return cty.ListValEmpty(ty.ElementType())
	case ty.IsMapType():
		byKey := map[string]cty.Value{}
		for range count {
			key := string(r.text())
			byKey[key] = r.value(ty.ElementType())
		}
		return cty.MapVal(byKey)
	}
	for range count {
		items = append(items, r.value(ty.ElementType()))
	}
	if ty.IsSetType() {
		return cty.SetVal(items)
	}
	return cty.ListVal(items)
}
