package addr

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// ParseTarget reads the address of a module, resource or instance.
func ParseTarget(text string) (Target, error) {
	traversal, err := parseTraversal(text)
	if err != nil {
		return Target{}, err
	}
	t, err := TargetOf(traversal)
	if err != nil {
		return Target{}, fmt.Errorf("%q is not an address: %w", text, err)
	}
	return t, nil
}

// ParseInstance reads the address of one resource instance.
func ParseInstance(text string) (Instance, error) {
	t, err := ParseTarget(text)
	if err == nil && t.IsModule() {
		err = fmt.Errorf("%q names a module, where a resource instance is needed", text)
	}
	return t.Instance(), err
}

// ParseModuleInstance reads the path of a module instance; "" is the root.
func ParseModuleInstance(text string) (ModuleInstance, error) {
	if text == "" {
		return Root, nil
	}
	t, err := ParseTarget(text)
	if err == nil && !t.IsModule() {
		err = fmt.Errorf("%q names a resource, where a module is needed", text)
	}
	return t.Module, err
}

// ParseProviderConfig reads what ProviderConfig.String writes.
func ParseProviderConfig(text string) (ProviderConfig, error) {
	traversal, err := parseTraversal(text)
	if err != nil {
		return ProviderConfig{}, err
	}
	r := reader{rest: traversal}
	c := ProviderConfig{Module: r.module().Module()}
	keyword, source := r.name(), r.key()
	c.Alias, c.Key = r.name(), r.key()
	if r.err != nil || len(r.rest) > 0 || keyword != "provider" || source.Kind() != KeyString {
		return c, fmt.Errorf(`%q is not of the form provider["HOST/NAMESPACE/TYPE"].ALIAS`, text)
	}
	c.Provider, err = ParseProvider(source.Str())
	return c, err
}

// TargetOf reads a traversal as the address of a module, resource or instance.
func TargetOf(traversal hcl.Traversal) (Target, error) {
	r := reader{rest: traversal}
	t := Target{Module: r.module()}
	if r.err != nil || len(r.rest) == 0 {
		return t, r.err
	}
	t.Resource.Type = r.name()
	for _, mode := range []Mode{Managed, Data, Ephemeral, Action} {
		if t.Resource.Type == mode.Keyword() {
			t.Resource.Mode, t.Resource.Type = mode, r.name()
			break
		}
	}
	t.Resource.Name, t.Key = r.name(), r.key()
	switch {
	case r.err != nil:
		return t, r.err
	case t.Resource.Type == "" || t.Resource.Name == "":
		return t, errors.New("a resource is named by its type and name, as in aws_vpc.main")
	case len(r.rest) > 0:
		return t, errors.New("only one key in brackets may follow a resource's name")
	}
	return t, nil
}

// KeyOf reads a known, unmarked string or whole number as a key.
func KeyOf(v cty.Value) (Key, error) {
	if v.IsKnown() && !v.IsNull() {
		switch v.Type() {
		case cty.String:
			return StringKey(v.AsString()), nil
		case cty.Number:
			if n, accuracy := v.AsBigFloat().Int64(); accuracy == big.Exact && n >= 0 && n <= math.MaxInt32 {
				return IntKey(int(n)), nil
			}
		}
	}
	return NoKey, errors.New("a key is a string, or a whole number from 0 up")
}

// maxAddress keeps the recursive parser away from absurd input.
const maxAddress = 1 << 16

func parseTraversal(text string) (hcl.Traversal, error) {
	if len(text) > maxAddress {
		return nil, fmt.Errorf("an address may have at most %d bytes", maxAddress)
	}
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, fmt.Errorf("%q is not an address: %s", text, diags[0].Detail)
	}
	return traversal, nil
}

// reader takes steps off the front of a traversal.
type reader struct {
	rest hcl.Traversal
	err  error
}

func (r *reader) peek() string {
	if len(r.rest) > 0 {
		return StepName(r.rest[0])
	}
	return ""
}

func (r *reader) name() string {
	name := r.peek()
	if name != "" {
		r.rest = r.rest[1:]
	}
	return name
}

func (r *reader) key() Key {
	if len(r.rest) == 0 {
		return NoKey
	}
	index, ok := r.rest[0].(hcl.TraverseIndex)
	if !ok {
		return NoKey
	}
	r.rest = r.rest[1:]
	key, err := KeyOf(index.Key)
	r.err = errors.Join(r.err, err)
	return key
}

func (r *reader) module() ModuleInstance {
	m := Root
	for r.err == nil && r.peek() == "module" {
		r.name()
		name := r.name()
		if name == "" {
			r.err = errors.New(`the name of a module call must follow "module."`)
		}
		m = m.Child(name, r.key())
	}
	return m
}

// StepName is the name in a root or attribute step, and empty for any other.
func StepName(step hcl.Traverser) string {
	switch s := step.(type) {
	case hcl.TraverseRoot:
		return s.Name
	case hcl.TraverseAttr:
		return s.Name
	}
	return ""
}
