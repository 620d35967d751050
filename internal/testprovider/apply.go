package testprovider

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"plumb/internal/schema"
)

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	r := &request{Call: Call{Private: string(req.PlannedPrivate)}}
	b := r.resource(req.TypeName)
	prior, planned := r.decode(req.PriorState, b.Type()), r.decode(req.PlannedState, b.Type())
	r.readMeta(req.ProviderMeta)
	switch {
	case planned.IsNull():
		r.about("delete", req.TypeName, prior)
	case prior.IsNull():
		r.about("create", req.TypeName, planned)
	default:
		r.about("update", req.TypeName, planned)
	}
	result := prior // what a failure leaves
	diags := s.run(ctx, r, func() {
		if !planned.IsNull() {
			result = s.store(r, b, prior, planned, r.decode(req.Config, b.Type()))
		} else if err := os.Remove(s.cloud.ObjectFile(r.ID)); errors.Is(err, fs.ErrNotExist) || err == nil {
			result = planned
		} else {
			r.check(err)
		}
	})
	var c codec
	resp := &tfprotov6.ApplyResourceChangeResponse{
		NewState: c.encode(result, b.Type()), NewIdentity: c.identity(req.TypeName, result),
		Diagnostics: diags, UnsafeToUseLegacyTypeSystem: req.TypeName == legacyType,
	}
	if !result.IsNull() {
		resp.Private = []byte(appliedPrivate)
	}
	return resp, c.err
}

// store creates or updates an object, and returns the answer to give.
func (s *server) store(r *request, b *schema.Block, prior, planned, config cty.Value) cty.Value {
	var err error
	switch {
	case r.Private != plannedPrivate:
		err = fmt.Errorf("got the private data %q, not the plan's", r.Private)
	case !config.IsWhollyKnown():
		err = errors.New("got a configuration with unknown values")
	case prior.IsNull():
		r.ID, err = s.cloud.newID(r.Name)
	default:
		_, err = os.Stat(s.cloud.ObjectFile(r.ID))
	}
	if r.check(err); err != nil {
		return prior
	}
	object := editComputed(b, planned, func(name string, v, holder cty.Value) cty.Value {
		if v.IsKnown() {
			return v
		}
		return compute(name, r.ID, holder, config)
	})
	data, err := ctyjson.Marshal(object, b.Type())
	if r.check(err); err == nil {
		r.check(s.cloud.Put(r.ID, data))
	}
	switch {
	case r.faults.has("partial"):
		r.check(injected(r.Operation))
	case r.faults.has("lie"):
		return with(object, "value", cty.StringVal("lie"))
	case r.faults.has("unknown"):
		return with(object, "output", cty.UnknownVal(cty.String))
	case r.faults.has("vanish"):
		return cty.NullVal(b.Type())
	}
	return object
}

// compute gives a computed attribute of holder, the object or one of its blocks.
func compute(name, id string, holder, config cty.Value) cty.Value {
	switch port := get(holder, "port"); {
	case !port.IsNull():
		return cty.StringVal("rule-" + port.AsBigFloat().String())
	case name == "id":
		return cty.StringVal(id)
	case name == "output":
		return cty.StringVal(id + ":" + text(holder, "value"))
	case name == "token":
		return cty.StringVal("token-" + id)
	case name == "wo_length":
		return cty.NumberIntVal(int64(len(text(config, "password_wo"))))
	default:
		return cty.StringVal("default")
	}
}

func (c *codec) identity(typeName string, object cty.Value) *tfprotov6.ResourceIdentityData {
	if !slices.Contains(identified, typeName) || object.IsNull() {
		return nil
	}
	identity := cty.ObjectVal(map[string]cty.Value{"id": get(object, "id")})
	return &tfprotov6.ResourceIdentityData{IdentityData: c.encode(identity, identityType)}
}
