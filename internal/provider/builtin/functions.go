package builtin

import (
	"context"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/lang/funcs"
	"plumb/internal/provider"
)

var functions = sync.OnceValue(funcs.BuiltinProvider)

func (schemas) Functions() map[string]*provider.Function {
	signature := func(name, description string, result cty.Type) *provider.Function {
		p := functions()[name].Params()[0]
		return &provider.Function{Description: description, Params: []provider.Param{{Name: p.Name, Type: p.Type, AllowNull: p.AllowNull}}, Return: result}
	}
	return map[string]*provider.Function{
		"decode_tfvars": signature("decode_tfvars", "Reads the text of a .tfvars file as an object.", cty.DynamicPseudoType),
		"encode_expr":   signature("encode_expr", "Writes a value as an expression.", cty.String),
		"encode_tfvars": signature("encode_tfvars", "Writes an object as the text of a .tfvars file.", cty.String),
	}
}

func (b *builtin) Call(ctx context.Context, name string, args []cty.Value) (cty.Value, error) {
	f, ok := functions()[name]
	if !ok {
		return b.Unsupported.Call(ctx, name, args)
	}
	return f.Call(args)
}
