package genconfig

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"plumb/internal/addr"
	"plumb/internal/mark"
	"plumb/internal/schema"
	"plumb/internal/value"
)

var resource = addr.Resource{Type: "x_thing", Name: "a"}

func stored(t *testing.T, b *schema.Block, text string) cty.Value {
	t.Helper()
	v, err := value.FromJSON([]byte(text), b.Type())
	if err != nil {
		t.Fatal(err)
	}
	return mark.Sensitive.At(v, b.SensitivePaths(v))
}

func TestResource(t *testing.T) {
	login := &schema.Block{Attributes: map[string]*schema.Attribute{
		"user": {Type: cty.String, Required: true},
		"pin":  {Type: cty.String, Optional: true, Sensitive: true},
		"ref":  {Type: cty.String, Computed: true},
	}}
	b := &schema.Block{
		Attributes: map[string]*schema.Attribute{
			"id":     {Type: cty.String, Computed: true},
			"old":    {Type: cty.String, Optional: true, Deprecated: true},
			"key_wo": {Type: cty.String, Optional: true, WriteOnly: true},
			"zero":   {Type: cty.Number, Optional: true},
			"admins": {Nested: &schema.Nested{Block: login, Nesting: schema.Set}, Optional: true},
		},
		Blocks: map[string]*schema.Nested{"login": {Block: login, Nesting: schema.Set}, "role": {Block: login, Nesting: schema.Map}},
	}
	const one = `{"user": "u", "pin": "hunter2", "ref": "r"}`
	text, config := generate(resource, "x.west", b, stored(t, b,
		`{"id": "i", "old": "o", "zero": 0, "admins": [`+one+`], "login": [`+one+`, {"ref": "placeholder"}], "role": {"r": {"user": "v"}}}`), nil)
	const want = `resource "x_thing" "a" {
  provider = x.west
  admins = [
    {
      pin  = null # sensitive
      user = "u"
    },
  ]
  zero = 0
  login {
    pin  = null # sensitive
    user = "u"
  }
  role "r" {
    user = "v"
  }
  lifecycle {
    # Keeps the secrets that are not written above. Remove this once they are.
    ignore_changes = [admins, login]
  }
}
`
	if text != want {
		t.Errorf("got:\n%s\nwant:\n%s", text, want)
	}
	denoted, _ := mark.Strip(stored(t, b, `{"zero": 0, "admins": [{"user": "u", "pin": "hunter2"}], "login": [{"user": "u", "pin": "hunter2"}], "role": {"r": {"user": "v"}}}`))
	if !config.RawEquals(denoted) {
		t.Errorf("the text denotes %#v", config)
	}
}

func TestLiteralsReadBackTheSame(t *testing.T) {
	ctx := &hcl.EvalContext{Functions: map[string]function.Function{"jsonencode": stdlib.JSONEncodeFunc}}
	for text, encoded := range map[string]bool{
		`{"a":[1,null,"${x}"],"b:c":{}}`: true, `{"for":1,"null":2}`: true, `[]`: true,
		`{"b":1,"a":2}`: false, `{"a": 1}`: false, `["<"]`: false, `[1.0]`: false, `[1e999999999]`: false,
		"${a} %{if} $${b} \\ \" \n \x1b": false, "": false,
	} {
		source := literal(cty.StringVal(text))
		expr, diags := hclsyntax.ParseExpression([]byte(source), "", hcl.InitialPos)
		got, more := expr.Value(ctx)
		if diags.HasErrors() || more.HasErrors() || !got.RawEquals(cty.StringVal(text)) || strings.HasPrefix(source, "jsonencode") != encoded {
			t.Errorf("%q is written as %s, which gives %#v %v", text, source, got, diags)
		}
	}
}

// The provider here refuses zone with zone_id, and defaults dns to true.
func TestSettle(t *testing.T) {
	b := &schema.Block{Attributes: map[string]*schema.Attribute{
		"id":      {Type: cty.String, Optional: true, Computed: true},
		"zone":    {Type: cty.String, Optional: true, Computed: true},
		"zone_id": {Type: cty.String, Optional: true, Computed: true},
		"dns":     {Type: cty.Bool, Optional: true},
		"public":  {Type: cty.Bool, Optional: true},
	}}
	object := stored(t, b, `{"id": "i", "zone": "a", "zone_id": "1", "dns": false, "public": false}`)
	text, _ := Settle(resource, "", b, object, func(config cty.Value) (cty.Value, []cty.Path) {
		if !config.GetAttr("zone").IsNull() && !config.GetAttr("zone_id").IsNull() {
			return cty.NilVal, []cty.Path{cty.GetAttrPath("zone"), cty.GetAttrPath("zone_id")}
		}
		planned := object.AsValueMap()
		planned["dns"] = cty.BoolVal(!config.GetAttr("dns").RawEquals(cty.False))
		return cty.ObjectVal(planned), nil
	})
	if want := "resource \"x_thing\" \"a\" {\n  dns  = false\n  zone = \"a\"\n}\n"; text != want {
		t.Errorf("got:\n%s\nwant:\n%s", text, want)
	}
	text, _ = Settle(resource, "", b, object, func(cty.Value) (cty.Value, []cty.Path) {
		return cty.NilVal, []cty.Path{nil, cty.GetAttrPath("zone")}
	})
	if !strings.Contains(text, "zone_id") {
		t.Errorf("a provider that refuses everything left:\n%s", text)
	}
}
