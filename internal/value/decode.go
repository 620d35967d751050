package value

import (
	"bytes"
	"errors"
	"io"
	"math/big"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

const (
	// maxWrappers bounds the nesting of {"value","type"} wrappers, each of which
	// is scanned twice. The tokenizer bounds all other nesting.
	maxWrappers = 16
	// maxDigits bounds a number's text, whose parsing takes quadratic time.
	maxDigits = maxExponent
	// precision is what cty gives every number that it parses.
	precision = 512
)

// The tokenizer's own messages quote the input.
var errSyntax = &fault{err: errors.New("the value is not valid JSON, or is nested more than 10,000 deep")}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

type decoder struct {
	jsontext.Decoder
	input    bytes.Buffer
	wrappers int
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// FromJSON reads what AppendJSON writes, indented or not. As in cty, missing
// attributes are null and primitives are converted to the type required.
func FromJSON(data []byte, ty cty.Type) (cty.Value, error) {
	v, bad := decode(data, ty, 0)
	if bad != nil {
		return cty.NilVal, bad.pathError()
	}
	return v, nil
}

func decode(data []byte, ty cty.Type, wrappers int) (cty.Value, *fault) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	// The tokenizer reads a bytes.Buffer in place.
	d.input, d.wrappers = *bytes.NewBuffer(data), wrappers
	d.Reset(&d.input, lenient...)
	v, bad := d.value(ty)
	if bad != nil {
		return cty.NilVal, bad
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return cty.NilVal, errSyntax
	}
	return v, nil
}

func (d *decoder) next() (jsontext.Token, *fault) {
	token, err := d.ReadToken()
	if err != nil {
		return token, errSyntax
	}
	return token, nil
}

// each calls visit for every element or member up to the closing bracket, with
// the member's name already read.
func (d *decoder) each(open jsontext.Kind, visit func(name string) *fault) *fault {
	for kind := d.PeekKind(); kind != ']' && kind != '}'; kind = d.PeekKind() {
		name := ""
		if open == '{' {
			token, bad := d.next()
			if bad != nil {
				return bad
			}
			name = cty.NormalizeString(token.String())
		}
		if bad := visit(name); bad != nil {
			return bad
		}
	}
	_, bad := d.next()
	return bad
}

func (d *decoder) value(ty cty.Type) (cty.Value, *fault) {
	token, bad := d.next()
	switch kind := token.Kind(); {
	case bad != nil:
		return cty.NilVal, bad
	case kind == 'n':
		return cty.NullVal(ty), nil
	case kind == '{' && ty == cty.DynamicPseudoType:
		return d.dynamic()
	case kind == '{' && ty.IsObjectType():
		return d.object(ty.AttributeTypes())
	case kind == '{' && ty.IsMapType():
		return d.mapOf(ty.ElementType())
	case kind == '[' && (ty.IsListType() || ty.IsSetType() || ty.IsTupleType()):
		return d.sequence(ty)
	case kind != '{' && kind != '[':
		return primitive(token, ty)
	}
	return cty.NilVal, mismatch(ty)
}

func mismatch(ty cty.Type) *fault {
	if ty == cty.DynamicPseudoType {
		return fail(`an object of "value" and "type" is required`)
	}
	return fail(ty.FriendlyName() + " is required")
}

func primitive(token jsontext.Token, ty cty.Type) (cty.Value, *fault) {
	switch kind := token.Kind(); {
	case ty == cty.String:
		return cty.StringVal(token.String()), nil
	case ty == cty.Number:
		return number(token.String())
	case ty == cty.Bool && (kind == 't' || kind == 'f'):
		return cty.BoolVal(token.Bool()), nil
	case ty == cty.Bool && kind == '"':
		if v, err := convert.Convert(cty.StringVal(token.String()), ty); err == nil {
			return v, nil
		}
	}
	return cty.NilVal, mismatch(ty)
}

func number(text string) (cty.Value, *fault) {
	if len(text) > maxDigits {
		return cty.NilVal, fail("a number has more than " + strconv.Itoa(maxDigits) + " digits")
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && (n != 0 || text == "0") {
		return cty.NumberVal(new(big.Float).SetPrec(precision).SetInt64(n)), nil
	}
	v, err := cty.ParseNumberVal(text)
	if err != nil {
		return cty.NilVal, mismatch(cty.Number)
	}
	return v, nil
}

func (d *decoder) object(types map[string]cty.Type) (cty.Value, *fault) {
	values := make(map[string]cty.Value, len(types))
	bad := d.each('{', func(name string) (bad *fault) {
		if ty, ok := types[name]; !ok {
			bad = fail("the type has no such attribute")
		} else if values[name], bad = d.value(ty); bad == nil {
			return nil
		}
		return bad.under(name)
	})
	if bad != nil {
		return cty.NilVal, bad
	}
	if len(values) < len(types) {
		for name, ty := range types {
			if _, ok := values[name]; !ok {
				values[name] = cty.NullVal(ty)
			}
		}
	}
	return cty.ObjectVal(values), nil
}

var errMixed = fail("the elements of a collection must have one type")

func (d *decoder) mapOf(ty cty.Type) (cty.Value, *fault) {
	values := map[string]cty.Value{}
	bad := d.each('{', func(name string) (bad *fault) {
		values[name], bad = d.value(ty)
		return bad
	})
	switch {
	case bad != nil:
		return cty.NilVal, bad.hidePath()
	case len(values) == 0:
		return cty.MapValEmpty(ty), nil
	case len(values) > 1 && ty.HasDynamicTypes() && !cty.CanMapVal(values):
		return cty.NilVal, errMixed
	}
	return cty.MapVal(values), nil
}

func (d *decoder) sequence(ty cty.Type) (cty.Value, *fault) {
	var values []cty.Value
	bad := d.each('[', func(string) *fault {
		if ty.IsTupleType() && len(values) == ty.Length() {
			return fail("the tuple has too many elements")
		}
		v, bad := d.value(elementType(ty, len(values)))
		values = append(values, v)
		return bad
	})
	switch {
	case bad != nil:
		return cty.NilVal, bad.hidePath()
	case ty.IsTupleType() && len(values) < ty.Length():
		return cty.NilVal, fail("the tuple has too few elements")
	case ty.IsTupleType():
		return cty.TupleVal(values), nil
	case len(values) == 0 && ty.IsSetType():
		return cty.SetValEmpty(ty.ElementType()), nil
	case len(values) == 0:
		return cty.ListValEmpty(ty.ElementType()), nil
	case len(values) > 1 && ty.HasDynamicTypes() && !cty.CanListVal(values):
		return cty.NilVal, errMixed
	case ty.IsSetType():
		return cty.SetVal(values), nil
	}
	return cty.ListVal(values), nil
}

func (d *decoder) dynamic() (cty.Value, *fault) {
	if d.wrappers == maxWrappers {
		return cty.NilVal, fail("dynamically typed values are nested more than " + strconv.Itoa(maxWrappers) + " deep")
	}
	var text []byte
	ty := cty.NilType
	bad := d.each('{', func(name string) (bad *fault) {
		switch name {
		case "type":
			ty, bad = d.typeOf()
			return bad
		case "value":
			raw, err := d.ReadValue()
			if err != nil {
				return errSyntax
			}
			text = bytes.Clone(raw)
			return nil
		}
		return mismatch(cty.DynamicPseudoType)
	})
	if bad != nil {
		return cty.NilVal, bad
	}
	if text == nil || ty == cty.NilType {
		return cty.NilVal, mismatch(cty.DynamicPseudoType)
	}
	v, bad := decode(text, ty, d.wrappers+1)
	if bad != nil {
		return cty.NilVal, bad.hidePath()
	}
	return v, nil
}
