package ec2_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"

	"plumb/internal/addr"
	"plumb/internal/aws/conn"
	"plumb/internal/aws/ec2"
	"plumb/internal/aws/res"
	"plumb/internal/provider"
	"plumb/internal/sandbox"
	"plumb/internal/sandbox/sandboxtest"
)

// account is the provider on a sandbox, with a fake clock. What every type must do is tested in package conform.
type account struct {
	*testing.T
	*sandbox.Sandbox
	outside  *sdk.Client // acts behind the provider's back
	provider provider.Provider
	schemas  provider.Schemas
	// extra is added to the form of each of the provider's requests.
	extra string
	// refusal is an error code that answers the next request, which then has no effect.
	refusal string
}

func inAccount(t *testing.T, test func(a *account)) {
	synctest.Test(t, func(t *testing.T) {
		s, cfg := sandboxtest.Open(t)
		a := &account{T: t, Sandbox: s, outside: sdk.NewFromConfig(cfg)}
		source := res.Source(ec2.Types, conn.Options{Sandbox: a})
		a.schemas, a.provider = sandboxtest.Must(source.Schemas(t.Context())), sandboxtest.Must(source.Start(t.Context()))
		defer a.provider.Close()
		if err := failure(a.provider.Configure(t.Context(), amended(conn.Schema().Empty(), args{"region": "us-east-1"}))); err != nil {
			t.Fatal(err)
		}
		test(a)
	})
}

func (a *account) RoundTrip(r *http.Request) (*http.Response, error) {
	if a.refusal != "" {
		body := "<Response><Errors><Error><Code>" + a.refusal + "</Code></Error></Errors></Response>"
		a.refusal = ""
		return &http.Response{StatusCode: http.StatusBadRequest, Body: io.NopCloser(strings.NewReader(body))}, nil
	}
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(io.MultiReader(r.Body, strings.NewReader(a.extra)))
	return a.Sandbox.RoundTrip(r)
}

func failure(diags provider.Diagnostics) error {
	if diags.HasErrors() {
		return errors.New(diags[0].Detail)
	}
	return nil
}

// args are arguments: strings, which convert to numbers and bools, lists and maps of them, and lists of blocks.
type args map[string]any

func amended(object cty.Value, given args) cty.Value {
	values := object.AsValueMap()
	for name, arg := range given {
		ty := values[name].Type()
		var items []cty.Value
		switch arg := arg.(type) {
		case string:
			values[name] = sandboxtest.Must(convert.Convert(cty.StringVal(arg), ty))
			continue
		case map[string]string:
			values[name] = sandboxtest.Must(gocty.ToCtyValue(arg, ty))
			continue
		case []string:
			for _, s := range arg {
				items = append(items, cty.StringVal(s))
			}
		case []args:
			for _, block := range arg {
				empty := map[string]cty.Value{}
				for field, inner := range ty.ElementType().AttributeTypes() {
					empty[field] = cty.NullVal(inner)
				}
				items = append(items, amended(cty.ObjectVal(empty), block))
			}
		}
		values[name] = sandboxtest.Must(convert.Convert(cty.TupleVal(items), ty))
	}
	return cty.ObjectVal(values)
}

type object struct {
	provider.Object
	typeName string
}

func (o object) id() string { return o.Value.GetAttr("id").AsString() }

// apply creates or updates an object, or with no arguments deletes it.
func (a *account) apply(prior object, given args) (object, error) {
	block := a.schemas.Resource(addr.Managed, prior.typeName).Block
	config := cty.NullVal(block.Type())
	if prior.Value.IsNull() {
		prior.Value = config
	}
	if given != nil {
		config = amended(block.Empty(), given)
	}
	plan, diags := a.provider.Plan(a.Context(), provider.PlanRequest{Type: prior.typeName, Prior: prior.Object, Config: config})
	if diags.HasErrors() {
		return prior, failure(diags)
	}
	reply, diags := a.provider.Apply(a.Context(), provider.ApplyRequest{Type: prior.typeName, Prior: prior.Value, Planned: plan.Planned, Config: config})
	return object{reply.New, prior.typeName}, failure(diags)
}

func (a *account) create(typeName string, given args) object {
	return sandboxtest.Must(a.apply(object{typeName: typeName}, given))
}

func (a *account) refresh(o object) object {
	fresh, diags := a.provider.Read(a.Context(), provider.ReadRequest{Type: o.typeName, Prior: o.Object})
	return sandboxtest.Must(object{fresh, o.typeName}, failure(diags))
}

func atOnce(n int, do func(i int) object) []object {
	var all sync.WaitGroup
	objects := make([]object, n)
	for i := range n {
		all.Go(func() { objects[i] = do(i) })
	}
	all.Wait()
	return objects
}
