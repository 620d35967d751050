package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/provider/plugin/wire"
	"plumb/internal/schema"
	"plumb/internal/value"
)

// exchange is one operation on one type. It gathers diagnostics, and makes no
// call after an error, so that an operation reads as a straight line.
type exchange struct {
	*client
	name   string
	schema *schema.Resource
	sent   []sentValue
	diags  provider.Diagnostics
	lost   bool // the plugin may have acted, and we cannot tell how
}

// sentValue saves decoding a value that comes back as it went, as most do.
type sentValue struct {
	value   cty.Value
	encoded []byte
}

func (c *client) begin(mode addr.Mode, typeName string) *exchange {
	x := &exchange{client: c, name: typeName, schema: c.schemas.Resource(mode, typeName)}
	if x.schema == nil {
		x.schema = &schema.Resource{Block: &schema.Block{}}
		x.fail("Unknown type", "%s has no %s type named %q.", c.source.provider.Short(), mode.Keyword(), typeName)
	}
	return x
}

func (x *exchange) fail(summary, detail string, args ...any) {
	x.diags = append(x.diags, provider.Errorf(summary, detail, args...)...)
}

type reply interface {
	proto.Message
	GetDiagnostics() []*wire.Diagnostic
}

// call leaves r empty if no reply comes.
func (x *exchange) call(ctx context.Context, m *method, request proto.Message, r reply) {
	if x.diags.HasErrors() {
		return
	}
	if err := x.invoke(ctx, m, request, r); err != nil {
		x.broke(m, err)
		return
	}
	x.heard(r)
}

func (x *exchange) broke(m *method, err error) {
	x.lost = !errors.Is(err, errGone)
	if _, crashed := errors.AsType[*crash](err); crashed {
		x.fail("Provider plugin crashed", "%s did not finish %s: %s", x.source.provider.Short(), m.name, err)
		return
	}
	x.fail("Provider call failed", "%s did not finish %s: %s", x.source.provider.Short(), m.name, status.Convert(err).Message())
}

// wrongShape is how the SDKs refuse an object with other attributes than their schema's.
var wrongShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`expected \d+ attributes|an object with \d+ attributes is required|(unknown|unsupported) attribute "`)
})

func (x *exchange) heard(r reply) {
	diags := decodeDiagnostics(r.GetDiagnostics())
	x.diags = append(x.diags, diags...)
	if slices.ContainsFunc(diags, func(d provider.Diagnostic) bool { return wrongShape().MatchString(d.Summary + d.Detail) }) {
		x.diags = append(x.diags, x.schemas.suspect()...)
	}
	if d, ok := r.(interface{ GetDeferred() *wire.Empty }); ok && d.GetDeferred() != nil {
		x.fail("Provider deferred an operation", "%s put off its work on this %s, which it was not allowed to do. This is a bug in the provider.", x.source.provider.Short(), x.name)
	}
}

func (x *exchange) encode(v cty.Value, ty cty.Type) *wire.Value {
	if v == cty.NilVal {
		v = cty.NullVal(ty)
	}
	if x.diags.HasErrors() {
		return nil
	}
	data, err := msgpack.Marshal(v, ty)
	if err != nil {
		x.fail("Cannot send a value to the provider", "The value does not fit the schema of %s: %s.", x.source.provider.Short(), err)
		return nil
	}
	x.sent = append(x.sent, sentValue{v, data})
	return &wire.Value{Msgpack: data}
}

// decode gives null for a value that is missing or unreadable.
func (x *exchange) decode(encoded *wire.Value, ty cty.Type) cty.Value {
	for _, sent := range x.sent {
		if bytes.Equal(sent.encoded, encoded.GetMsgpack()) && sent.value.Type().Equals(ty) {
			return sent.value
		}
	}
	v, err := decodeValue(encoded, ty)
	if err != nil {
		x.fail("Unreadable reply from the provider", "%s returned a value that does not fit its own schema: %s.", x.source.provider.Short(), err)
		x.diags = append(x.diags, x.schemas.suspect()...)
		x.lost = true
		return cty.NullVal(ty)
	}
	return v
}

func decodeValue(encoded *wire.Value, ty cty.Type) (v cty.Value, err error) {
	defer func() {
		// cty panics on some collections that cannot exist; its message may quote them.
		if recover() != nil {
			err = fmt.Errorf("it is not a valid %s", ty.FriendlyName())
		}
	}()
	switch {
	case len(encoded.GetMsgpack()) > 0:
		return msgpack.Unmarshal(encoded.Msgpack, ty)
	case len(encoded.GetJson()) > 0:
		return value.FromJSON(encoded.Json, ty)
	}
	return cty.NullVal(ty), nil
}

func (x *exchange) value(v cty.Value) *wire.Value { return x.encode(v, x.schema.Block.Type()) }

func (x *exchange) configRequest(config cty.Value) *wire.ConfigRequest {
	return &wire.ConfigRequest{Name: x.name, Config: x.value(config), Capabilities: capabilities}
}

func (x *exchange) meta(v cty.Value) *wire.Value {
	if x.schemas.meta == nil {
		return nil
	}
	return x.encode(v, x.schemas.meta.Type())
}

func (x *exchange) identity(v cty.Value) *wire.Identity {
	if x.schema.Identity == nil || v.IsNull() {
		return nil
	}
	return &wire.Identity{Data: x.encode(v, x.schema.Identity.Type())}
}

func (x *exchange) decodeIdentity(identity *wire.Identity) cty.Value {
	if x.schema.Identity == nil || identity.GetData() == nil {
		return cty.NilVal
	}
	return x.decode(identity.Data, x.schema.Identity.Type())
}

type objectReply interface {
	GetValue() *wire.Value
	GetIdentity() *wire.Identity
	GetPrivate() []byte
}

func (x *exchange) object(r objectReply) provider.Object {
	return provider.Object{Value: x.decode(r.GetValue(), x.schema.Block.Type()), Identity: x.decodeIdentity(r.GetIdentity()), Private: r.GetPrivate()}
}
