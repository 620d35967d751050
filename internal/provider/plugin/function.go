package plugin

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/msgpack"

	"plumb/internal/provider"
	"plumb/internal/provider/plugin/wire"
)

func (c *client) Call(ctx context.Context, name string, args []cty.Value) (cty.Value, error) {
	f := c.schemas.functions[name]
	if f == nil {
		return provider.Unsupported{}.Call(ctx, name, args)
	}
	request := &wire.CallRequest{Name: name}
	for i, arg := range args {
		param := f.Variadic
		if i < len(f.Params) {
			param = &f.Params[i]
		}
		if param == nil {
			return cty.NilVal, function.NewArgErrorf(i, "too many arguments")
		}
		data, err := msgpack.Marshal(arg, param.Type)
		if err != nil {
			return cty.NilVal, function.NewArgError(i, err)
		}
		request.Arguments = append(request.Arguments, &wire.Value{Msgpack: data})
	}
	var r wire.CallReply
	if err := c.invoke(ctx, callFunction, request, &r); err != nil {
		return cty.NilVal, err
	}
	if r.Error == nil {
		return decodeValue(r.Value, f.Return)
	}
	err := errors.New(r.Error.Text)
	if i := r.Error.Argument; i != nil && 0 <= *i && *i < int64(len(args)) {
		err = function.NewArgError(int(*i), err)
	}
	return cty.NilVal, err
}
