package builtin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/state"
)

var str = cty.StringVal

func same(t *testing.T, diags provider.Diagnostics, got, want cty.Value) {
	t.Helper()
	if diags != nil || !got.RawEquals(want) {
		t.Errorf("got %#v, %v\nwant %#v", got, diags, want)
	}
}

func TestPlanData(t *testing.T) {
	id, x, y, none := str("id"), str("x"), str("y"), cty.NullVal(cty.String)
	later := cty.UnknownVal(cty.String)
	prior := data{id, x, x, null}.object()
	for name, c := range map[string]struct {
		prior          provider.Object
		proposed, want data
		replace        bool
	}{
		"create":            {provider.Object{}, data{none, x, null, null}, data{unknownID, x, later, null}, false},
		"create with null":  {provider.Object{}, data{none, null, null, null}, data{unknownID, null, null, null}, false},
		"no change":         {prior, data{id, x, x, null}, data{id, x, x, null}, false},
		"new input":         {prior, data{id, y, x, null}, data{id, y, later, null}, false},
		"input removed":     {prior, data{id, null, x, null}, data{id, null, cty.DynamicVal, null}, false},
		"new trigger":       {prior, data{id, x, x, y}, data{unknownID, x, later, y}, true},
		"trigger not known": {prior, data{id, x, x, later}, data{unknownID, x, later, later}, true},
	} {
		t.Run(name, func(t *testing.T) {
			plan, diags := new(builtin).Plan(t.Context(), provider.PlanRequest{Prior: c.prior, Proposed: c.proposed.object().Value})
			same(t, diags, plan.Planned.Value, c.want.object().Value)
			if replace := len(plan.RequiresReplace) > 0; replace != c.replace {
				t.Errorf("replace is %v", replace)
			}
		})
	}
}

func TestApplyData(t *testing.T) {
	applied, diags := new(builtin).Apply(t.Context(), provider.ApplyRequest{Planned: data{input: str("x"), triggers: null}.fresh()})
	got := dataOf(applied.New.Value)
	same(t, diags, got.output, str("x"))
	if len(got.id.AsString()) != 36 {
		t.Errorf("id is %#v", got.id)
	}
}

func TestStoredData(t *testing.T) {
	b, ctx := new(builtin), t.Context()
	got, diags := b.Upgrade(ctx, provider.Stored{JSON: []byte(`{"id":"a","input":{"value":"x","type":"string"}}`)})
	same(t, diags, got.Value, data{str("a"), str("x"), null, null}.object().Value)

	old := provider.Stored{Type: "null_resource", JSON: []byte(`{"id":"a","triggers":{"k":"v"}}`)}
	got, diags = b.Move(ctx, dataType, addr.ImpliedProvider("null"), old)
	same(t, diags, got.Value, data{str("a"), null, null, cty.ObjectVal(map[string]cty.Value{"k": str("v")})}.object().Value)

	found, diags := b.Import(ctx, dataType, "a", cty.NilVal)
	same(t, diags, found[0].Value, data{str("a"), null, null, null}.object().Value)

	_, newer := b.Upgrade(ctx, provider.Stored{Version: 1, JSON: []byte(`{}`)})
	_, broken := b.Upgrade(ctx, provider.Stored{JSON: []byte(`[]`)})
	_, foreign := b.Move(ctx, dataType, addr.ImpliedProvider("random"), old)
	for i, diags := range []provider.Diagnostics{newer, broken, foreign, b.Validate(ctx, addr.Managed, dataType, got.Value)} {
		if !diags.HasErrors() {
			t.Errorf("case %d was accepted", i)
		}
	}
}

func TestRemoteState(t *testing.T) {
	b := &builtin{remote: func(_ context.Context, _ string, _ cty.Value, workspace string) (*state.State, error) {
		switch workspace {
		case "default":
			return &state.State{Lineage: "l", Outputs: map[string]state.Output{"a": {Value: str("stored")}}}, nil
		case "empty":
			return state.New(), nil
		}
		return nil, errors.New("no route")
	}}
	read := func(name string, v cty.Value) (cty.Value, provider.Diagnostics) {
		config := remoteStateSchema.Block.Empty().AsValueMap()
		config["backend"], config[name] = str("local"), v
		return b.ReadData(t.Context(), remoteStateType, cty.ObjectVal(config), cty.NilVal)
	}
	got, diags := read("defaults", cty.MapVal(map[string]cty.Value{"a": str("default"), "b": str("default")}))
	same(t, diags, got.GetAttr("outputs"), cty.ObjectVal(map[string]cty.Value{"a": str("stored"), "b": str("default")}))
	for _, c := range [][3]string{{"workspace", "empty", "not found"}, {"workspace", "far", "no route"}, {"config", "x", "must be an object"}} {
		if _, diags := read(c[0], str(c[1])); !strings.Contains(fmt.Sprint(diags), c[2]) {
			t.Errorf("%v: %v", c, diags)
		}
	}
}

func TestFunctions(t *testing.T) {
	got, err := new(builtin).Call(t.Context(), "encode_expr", []cty.Value{cty.True})
	if err != nil || !got.RawEquals(str("true")) || len(schemas{}.Functions()) != len(functions()) {
		t.Errorf("got %#v, %v", got, err)
	}
}
