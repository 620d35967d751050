package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/provider"
)

// fallsBack reports whether a type is left to the plugin behind a built-in provider.
func (ps *providers) fallsBack(ctx context.Context, p addr.Provider, r addr.Resource) bool {
	if ps.fallbacks[p] == nil {
		return false
	}
	schemas, _ := ps.schemas(ctx, p)
	return schemas == nil || schemas.Resource(r.Mode, r.Type) == nil
}

// notBuiltIn reports a type that falls back to a plugin which cannot be had.
func (ps *providers) notBuiltIn(ctx context.Context, p addr.Provider, r addr.Resource, at *hcl.Range, why error) hcl.Diagnostics {
	var hint string
	if schemas, _ := ps.schemas(ctx, p); schemas != nil {
		hint = diag.Suggest(r.Type, slices.Values(schemas.Types(r.Mode)))
	}
	return diag.Error(at, "Type is not built in", "The %s %q is not built in, and so needs the %s plugin.%s\n\n%s",
		typeNouns[r.Mode], r.Type, p.Short(), hint, why)
}

// isCertain reports whether a block has an instance whatever the variables are.
func (n *node) isCertain() bool {
	return n == nil || n.repeat.Expr == nil && n.site.caller().isCertain()
}

// adoptConfig fits a built-in provider's configuration to the plugin, whose
// version may know other settings.
func (k *providerKind) adoptConfig(config cty.Value) (cty.Value, provider.Diagnostics) {
	adopted, lost := k.schemas.Config().Adopt(config)
	if lost == nil {
		return adopted, nil
	}
	return cty.NilVal, provider.Diagnostics{{Summary: "Setting not known to the plugin", Path: lost, Detail: fmt.Sprintf(
		"This block also configures the %s plugin, for the types that are not built in, and the installed version does not take %s as it is written. "+
			`Remove that, or run "plumb init -upgrade".`, k.name.Short(), addr.FormatPath(lost))}}
}

// adoptMeta leaves out a provider_meta that the plugin has no use for.
func (k *providerKind) adoptMeta(meta cty.Value) cty.Value {
	if meta.IsNull() || k.schemas.Meta() == nil {
		return cty.NilVal
	}
	adopted, _ := k.schemas.Meta().Adopt(meta)
	return adopted
}

// borrowFunctions adds the plugin's functions that are called and that table lacks.
func (w *walk) borrowFunctions(table map[string]function.Function, calls []string, prefix string, find func() (*providerKind, error)) {
	for _, full := range calls {
		name, ours := strings.CutPrefix(full, prefix)
		if _, present := table[full]; !ours || present {
			continue
		}
		k, err := find()
		if err != nil {
			table[full] = w.missingFunction(err)
		} else if schemas, diags := k.describe(w.calls); schemas == nil {
			table[full] = w.missingFunction(diags)
		} else if signature := schemas.Functions()[name]; signature != nil {
			table[full] = w.providerFunction(k, name, signature)
		}
	}
}

// missingFunction fails only once it is really called, which it is not in a
// block without instances.
func (w *walk) missingFunction(why error) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Name: "arguments", Type: cty.DynamicPseudoType, AllowNull: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func([]cty.Value, cty.Type) (cty.Value, error) {
			if w.validating {
				return cty.DynamicVal, nil
			}
			return cty.NilVal, fmt.Errorf("it is not built in, and so needs the plugin. %s", strings.TrimSuffix(why.Error(), "."))
		},
	})
}
