// Package setup decides where a directory's state is kept: from the backend
// block, -backend-config and the record that init leaves. It also moves states
// from one backend to another.
package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"plumb/internal/backend"
	"plumb/internal/backend/consul"
	"plumb/internal/backend/http"
	"plumb/internal/backend/pg"
	"plumb/internal/backend/s3"
	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/syntax"
)

// Settings are a kind of backend and its arguments. They may hold credentials.
type Settings struct {
	kind backend.Kind
	// values has every argument of the kind, known and unmarked.
	values map[string]cty.Value
}

func unset(kind backend.Kind) Settings {
	return Settings{kind, kind.Schema().Empty().AsValueMap()}
}

// Default is what a directory without a backend block uses.
func Default() Settings { return unset(backend.LocalKind()) }

func named(name string) (Settings, error) {
	var names []string
	for _, kind := range []backend.Kind{consul.Kind(), http.Kind(), backend.LocalKind(), pg.Kind(), s3.Kind()} {
		if kind.Name == name {
			return unset(kind), nil
		}
		names = append(names, kind.Name)
	}
	return Settings{}, fmt.Errorf("the %q backend is not supported: Plumb has %s", name, strings.Join(names, ", "))
}

// Kind is the backend's name, such as "s3".
func (s Settings) Kind() string { return s.kind.Name }

func (s Settings) object() cty.Value { return cty.ObjectVal(s.values) }

// Equal reports whether the kind and all arguments are the same.
func (s Settings) Equal(o Settings) bool {
	return s.Kind() == o.Kind() && s.object().RawEquals(o.object())
}

// Open returns the backend. It reads and changes no state.
func (s Settings) Open(ctx context.Context) (backend.Backend, error) {
	return s.kind.Open(ctx, s.object())
}

const unsupported = "Unsupported backend"

// CheckKind refuses a block, which may be nil, for a backend that Plumb lacks.
func CheckKind(block *config.Backend) hcl.Diagnostics {
	if block == nil {
		return nil
	}
	if _, err := named(block.Type); err != nil {
		return diag.Error(&block.Range, unsupported, "No command can use this state, because %s. "+
			"Move the state with \"terraform init -migrate-state\", or OpenTofu's equivalent.", err)
	}
	return nil
}

// Declared reads a backend block. It is nil if the block is.
func Declared(block *config.Backend, eval config.Evaluator) (*Settings, hcl.Diagnostics) {
	if diags := CheckKind(block); block == nil || diags.HasErrors() {
		return nil, diags
	}
	s, _ := named(block.Type)
	return &s, s.setFromBody(block.Body, eval)
}

const invalidArgument = "Invalid backend argument"

func (s Settings) setFromBody(body hcl.Body, eval config.Evaluator) hcl.Diagnostics {
	args, diags := body.JustAttributes()
	for _, name := range slices.Sorted(maps.Keys(args)) {
		arg := args[name]
		if s.isUnquotedSecret(name, arg.Expr) {
			diags = append(diags, diag.Error(&arg.NameRange, invalidArgument, "The value of %s must be quoted text, or come from variables and locals.", name)...)
			continue
		}
		v, more := eval(arg.Expr)
		if diags = append(diags, more...); more.HasErrors() {
			continue
		}
		if err := s.set(name, v); err != nil {
			diags = append(diags, diag.Error(&arg.NameRange, invalidArgument, "%s", sentence(err))...)
		}
	}
	return diags
}

// isUnquotedSecret finds a password without its quotes, which the evaluator would print as a name.
func (s Settings) isUnquotedSecret(name string, expr hcl.Expression) bool {
	a := s.kind.Schema().Attributes[name]
	return a != nil && a.Sensitive && slices.ContainsFunc(expr.Variables(), func(t hcl.Traversal) bool {
		return !slices.Contains([]string{"var", "local", "path", "terraform", "tofu"}, t.RootName())
	})
}

// set's error holds no part of the value.
func (s Settings) set(name string, v cty.Value) error {
	old, known := s.values[name]
	switch {
	case !known && !hclsyntax.ValidIdentifier(name): // such as a URL up to its first =
		return errors.New("what stands before the = is not the name of an argument. Write NAME=VALUE")
	case !known:
		return fmt.Errorf("the %s backend has no argument %q.%s", s.Kind(), name, diag.Suggest(name, maps.Keys(s.values)))
	case v.ContainsMarked():
		return fmt.Errorf("the settings of a backend are stored in the data directory, so %s cannot come from a sensitive or ephemeral value. "+
			"Give credentials in the environment", name)
	case !v.IsWhollyKnown():
		return fmt.Errorf("the value of %s must be known before planning starts", name)
	}
	v, err := convert.Convert(v, withOptionalMembers(old.Type()))
	if err != nil || hasNullElement(v) {
		return fmt.Errorf("the value of %s does not fit its type, %s", name, old.Type().FriendlyName())
	}
	s.values[name] = v
	return nil
}

// withOptionalMembers lets an argument such as assume_role leave members out.
func withOptionalMembers(ty cty.Type) cty.Type {
	if !ty.IsObjectType() {
		return ty
	}
	return cty.ObjectWithOptionalAttrs(ty.AttributeTypes(), slices.Collect(maps.Keys(ty.AttributeTypes())))
}

func hasNullElement(v cty.Value) bool {
	if v.IsNull() || !v.CanIterateElements() {
		return false
	}
	for _, element := range v.Elements() {
		if element.IsNull() && v.Type().IsCollectionType() || hasNullElement(element) {
			return true
		}
	}
	return false
}

func sentence(err error) string {
	text := strings.ToUpper(err.Error()[:1]) + err.Error()[1:]
	if strings.HasSuffix(text, "?") {
		return text
	}
	return strings.TrimSuffix(text, ".") + "."
}

// With returns s as changed by the values of -backend-config, each a file or a
// NAME=VALUE pair. Later ones win.
func (s Settings) With(options []string, eval config.Evaluator) (Settings, hcl.Diagnostics) {
	s.values = maps.Clone(s.values)
	var diags hcl.Diagnostics
	for _, option := range options {
		if name, text, isPair := strings.Cut(option, "="); isPair {
			if err := s.setFromText(strings.TrimSpace(name), text); err != nil {
				diags = append(diags, diag.Error(nil, invalidArgument, "In -backend-config: %s", sentence(err))...)
			}
		} else if option != "" {
			diags = append(diags, s.setFromFile(option, eval)...)
		}
	}
	return s, diags
}

// setFromText takes text literally, unless the argument's type is not primitive.
func (s Settings) setFromText(name, text string) error {
	if old, known := s.values[name]; !known || old.Type().IsPrimitiveType() {
		return s.set(name, cty.StringVal(text))
	}
	expr, diags := syntax.ParseExpression([]byte(text), "-backend-config")
	var v cty.Value
	if !diags.HasErrors() {
		v, diags = expr.Value(nil)
	}
	if diags.HasErrors() { // They may quote a secret.
		return fmt.Errorf(`the value of %s must be a constant such as ["a"] or {a = "b"}`, name)
	}
	return s.set(name, v)
}

func (s Settings) setFromFile(path string, eval config.Evaluator) hcl.Diagnostics {
	text, err := syntax.ReadFile(path)
	if err != nil {
		return diag.Error(nil, "Cannot read the backend's settings", "-backend-config takes NAME=VALUE or a file: %s.", diag.HideCredentials(err.Error()))
	}
	file, diags := syntax.ParseFile(text, path)
	if diags.HasErrors() {
		return diags
	}
	return s.setFromBody(file.Body, eval)
}

// FromObject reads a kind's arguments from an object, as terraform_remote_state
// and the record have them. Null members count as absent.
func FromObject(kind string, object cty.Value) (Settings, error) {
	s, err := named(kind)
	if err != nil || object.IsNull() {
		return s, err
	}
	if !object.Type().IsObjectType() {
		return s, errors.New("its arguments are not an object")
	}
	for name, v := range object.Elements() {
		if v.IsNull() {
			continue
		}
		if err := s.set(name.AsString(), v); err != nil {
			return s, err
		}
	}
	return s, nil
}
