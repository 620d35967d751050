package state

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/value"
)

// retainedField holds Object.Retained, with spaces between the names.
const retainedField = "plumb_arguments"

var (
	errNotJSON    = errors.New("its attributes or identity are not a JSON object")
	errNoProvider = errors.New("it has no provider")

	objectEncoders = sync.Pool{New: func() any { return new(encoder) }}
)

// encoded returns the object's own fields, from the first name to the last
// value. Goroutines that race to encode it store the same text.
func (o *Object) encoded() ([]byte, error) {
	if text := o.text.Load(); text != nil {
		return *text, nil
	}
	e := objectEncoders.Get().(*encoder)
	defer objectEncoders.Put(e)
	*e = encoder{out: append(e.out[:0], '{')}
	if e.object(o); e.err != nil {
		return nil, e.err
	}
	text := bytes.Clone(e.out[len("{"+fieldLine):])
	o.text.Store(&text)
	return text, nil
}

// object refuses what could not be read again.
func (e *encoder) object(o *Object) {
	if o.Provider.Provider == (addr.Provider{}) {
		e.fail(errNoProvider)
	}
	e.intField("schema_version", o.SchemaVersion)
	if o.Attributes != nil || o.Flat == nil {
		e.objectField("attributes", o.Attributes)
	}
	if o.Flat != nil {
		flat, _ := json.Marshal(o.Flat) // cannot fail for strings
		e.objectField("attributes_flat", flat)
	}
	e.field(fieldLine, "sensitive_attributes")
	e.paths(o.Sensitive)
	e.intField("identity_schema_version", o.IdentityVersion)
	if len(o.Identity) > 0 && string(o.Identity) != "null" {
		e.objectField("identity", o.Identity)
	}
	if len(o.Private) > 0 {
		e.stringField(fieldLine, "private", base64.StdEncoding.EncodeToString(o.Private))
	}
	if len(o.Dependencies) > 0 {
		e.field(fieldLine, "dependencies")
		e.write("[")
		for i, block := range o.Dependencies {
			e.comma(i)
			e.write(fieldLine + "  ")
			e.out = value.AppendString(e.out, string(block))
		}
		e.write(fieldLine + "]")
	}
	e.flag("create_before_destroy", o.CreateBeforeDestroy)
	e.flag("skip_destroy", o.SkipDestroy)
	if len(o.Retained) > 0 {
		e.stringField(fieldLine, retainedField, strings.Join(o.Retained, " "))
	}
	e.unknown(fieldLine, o.unknown)
}

func (e *encoder) objectField(name string, text []byte) {
	if !bytes.HasPrefix(text, []byte("{")) {
		e.fail(errNotJSON)
	}
	e.field(fieldLine, name)
	e.indent(fieldLine, text)
}

func (e *encoder) paths(paths []cty.Path) {
	if len(paths) == 0 {
		e.write("[]")
		return
	}
	text := []byte{'['}
	for i, path := range paths {
		text = append(appendComma(text, i), '[')
		for j, step := range path {
			text = appendComma(text, j)
			switch step := step.(type) {
			case cty.GetAttrStep:
				text = value.AppendString(append(text, `{"type":"get_attr","value":`...), step.Name)
			case cty.IndexStep:
				var err error
				text, err = value.AppendJSON(append(text, `{"type":"index","value":`...), step.Key, cty.DynamicPseudoType)
				e.fail(err)
			}
			text = append(text, '}')
		}
		text = append(text, ']')
	}
	e.indent(fieldLine, append(text, ']'))
}

func appendComma(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ',')
	}
	return dst
}

func checksJSON(checks []CheckResult) []byte {
	type object struct {
		Address  string      `json:"object_addr"`
		Status   CheckStatus `json:"status"`
		Messages []string    `json:"failure_messages,omitempty"`
	}
	type result struct {
		Kind    CheckKind   `json:"object_kind"`
		Address string      `json:"config_addr"`
		Status  CheckStatus `json:"status"`
		Objects []object    `json:"objects"`
	}
	var results []result
	for _, c := range checks {
		r := result{Kind: c.Kind, Address: c.Address, Status: c.Status}
		for _, o := range c.Objects {
			r.Objects = append(r.Objects, object(o))
		}
		results = append(results, r)
	}
	text, _ := json.Marshal(results) // cannot fail for strings
	return text
}
