package engine

import (
	"context"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"plumb/internal/config"
	"plumb/internal/lang/funcs"
	"plumb/internal/provider"
)

// functions returns the function table of each site. Modules whose providers
// offer no functions share one.
func (w *walk) functions() func(*site) map[string]function.Function {
	plain := w.functionTable(nil)
	tables := map[*code]map[string]function.Function{}
	return func(s *site) map[string]function.Function {
		if tables[s.code] == nil {
			tables[s.code] = plain
			if extra := w.providerFunctions(s.code.module, s.code.providerCalls()); len(extra) > 0 {
				tables[s.code] = w.functionTable(extra)
			}
		}
		return tables[s.code]
	}
}

func (w *walk) functionTable(extra map[string]function.Function) map[string]function.Function {
	return funcs.Table(funcs.Env{PlanTime: w.timestamp, Applying: w.applying || w.inspecting, Extra: extra})
}

func (c *code) providerCalls() (names []string) {
	for _, b := range c.blocks {
		names = append(names, b.inputs.ProviderCalls...)
	}
	return names
}

// ProviderFunctions has the functions of the root module's providers, for an
// expression outside the module that makes those calls. They work until Close.
func (e *Engine) ProviderFunctions(calls []string) map[string]function.Function {
	w := &walk{Engine: e, calls: context.Background()}
	return funcs.Provided(w.providerFunctions(e.opts.Config.Module, calls))
}

func (w *walk) providerFunctions(m *config.Module, calls []string) map[string]function.Function {
	table := map[string]function.Function{}
	for local, required := range m.Requirements {
		prefix := "provider::" + local + "::"
		// A provider that cannot be read is reported by the blocks that use it.
		if schemas, _ := w.providers.schemas(w.calls, required.Provider); schemas != nil {
			for name, signature := range schemas.Functions() {
				table[prefix+name] = w.providerFunction(w.providers.kinds[required.Provider], name, signature)
			}
		}
		if find := w.providers.fallbacks[required.Provider]; find != nil {
			w.borrowFunctions(table, calls, prefix, find)
		}
	}
	return table
}

func (w *walk) providerFunction(k *providerKind, name string, signature *provider.Function) function.Function {
	param := func(from provider.Param) function.Parameter {
		return function.Parameter{Name: from.Name, Type: from.Type, AllowNull: from.AllowNull, AllowUnknown: true, AllowDynamicType: true}
	}
	spec := &function.Spec{Description: signature.Description, Type: function.StaticReturnType(signature.Return)}
	for _, from := range signature.Params {
		spec.Params = append(spec.Params, param(from))
	}
	if signature.Variadic != nil {
		spec.VarParam = new(param(*signature.Variadic))
	}
	spec.Impl = func(args []cty.Value, result cty.Type) (cty.Value, error) {
		for i, arg := range args {
			from := signature.Variadic
			if i < len(signature.Params) {
				from = &signature.Params[i]
			}
			if !from.AllowUnknown && !arg.IsWhollyKnown() {
				return cty.UnknownVal(result), nil
			}
		}
		client, diags := w.providers.unconfigured(w.calls, k)
		if client == nil {
			return cty.NilVal, diags
		}
		return client.Call(w.calls, name, args)
	}
	return function.New(spec)
}
