package plugin

import (
	"bytes"
	"cmp"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/value"
)

// prune drops the attributes that ty lacks, at any depth. Providers remove
// attributes without raising their version, and then refuse to read them.
func prune(data []byte, ty cty.Type) ([]byte, error) {
	p := pruner{in: jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true)), out: make([]byte, 0, len(data))}
	err := p.value(ty)
	return bytes.TrimSuffix(p.out, comma), err
}

// pruner copies JSON without interpreting it, so that numbers stay exact.
type pruner struct {
	in  *jsontext.Decoder
	out []byte
}

func (p *pruner) value(ty cty.Type) error {
	kind := p.in.PeekKind()
	switch {
	case kind == '{' && ty.IsObjectType():
		return p.container('{', '}', func() error { return p.attribute(ty) })
	case kind == '{' && ty.IsMapType() && !ty.ElementType().IsPrimitiveType():
		return p.container('{', '}', func() error { return cmp.Or(p.copy(':'), p.value(ty.ElementType())) })
	case kind == '[' && (ty.IsListType() || ty.IsSetType()) && !ty.ElementType().IsPrimitiveType():
		return p.container('[', ']', func() error { return p.value(ty.ElementType()) })
	}
	return p.copy(',')
}

// copy passes on the next name or value, and puts a separator after it.
func (p *pruner) copy(separator byte) error {
	raw, err := p.in.ReadValue()
	p.out = append(append(p.out, raw...), separator)
	return err
}

func (p *pruner) container(open, end byte, member func() error) error {
	_, err := p.in.ReadToken()
	p.out = append(p.out, open)
	for err == nil && p.in.PeekKind() != jsontext.Kind(end) {
		err = member()
	}
	if err != nil {
		return err
	}
	p.out = append(bytes.TrimSuffix(p.out, comma), end, ',')
	_, err = p.in.ReadToken()
	return err
}

func (p *pruner) attribute(object cty.Type) error {
	token, err := p.in.ReadToken()
	if err != nil {
		return err
	}
	name := token.String()
	ty, known := object.AttributeTypes()[name]
	if !known {
		return p.in.SkipValue()
	}
	p.out = append(value.AppendString(p.out, name), ':')
	return p.value(ty)
}

var comma = []byte{','}
